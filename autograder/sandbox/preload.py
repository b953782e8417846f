"""Import libraries before any student code runs, so that no student pays for that in time or memory."""

import functools
import gc
import importlib
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.library import import_library
from cpsy_check.cases import staff_function

# Submodules that their package neither imports nor lists.
UNLISTED = {"matplotlib.pyplot", "tqdm.auto"}
_course_library: set[str] = set()  # every part of which is the staff's own


def preload_library(folder: Path | None) -> None:
    if folder:
        _course_library.add(folder.name)
        with suppress(Exception):  # an answer that needs it meets the same error
            import_library(folder)


def preload(trusted: Iterable[str], asked: Iterable[str], probes: Iterable[str] = ()) -> None:
    """`asked` names come from students' files, and only a package's advertised parts are imported for them."""
    gc.disable()  # importing makes many objects and little garbage
    for name in trusted:
        _import(name)
    for name in asked:
        package, *parts = name.split(".")
        _import(package)
        if parts and package in sys.modules and not parts[0].startswith("_"):
            module = f"{package}.{parts[0]}"
            if package in _course_library or module in UNLISTED or parts[0] in dir(sys.modules[package]):
                _import(module)
    for probe in probes:
        with suppress(Exception):
            staff_function(probe, "probe")
    if "torch" in sys.modules:
        _use_torch_once()
    gc.freeze()  # or the collector would touch, and so copy, every page in each fork
    gc.enable()


def _import(name: str) -> None:
    with suppress(Exception):  # the worker will meet the same error, and there it is reported
        importlib.import_module(name)


@functools.cache
def _use_torch_once() -> None:
    """torch sets much up at first use. No backward pass, which could start threads that a fork would lack."""
    import torch

    network = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.ReLU(), torch.nn.LayerNorm(2))
    examples = torch.utils.data.TensorDataset(torch.randn(4, 2), torch.zeros(4, dtype=torch.long))
    for inputs, labels in torch.utils.data.DataLoader(examples, 2):
        torch.nn.functional.cross_entropy(network(inputs) @ inputs.T.softmax(0), labels).item()
    if "torch._dynamo" in sys.modules:  # or an optimiser would import it, which takes seconds
        for parameter in network.parameters():
            parameter.grad = torch.ones_like(parameter)
        torch.optim.SGD(network.parameters(), momentum=0.5).step()

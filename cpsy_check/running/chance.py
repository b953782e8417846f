"""Every source of chance: fixed for each case, so that two runs agree, and put back for the notebook."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from numpy.random import mtrand

_SPARE_GENERATOR = np.random.MT19937()  # swapping generators is much quicker than saving one's state
_ENTROPY = random.Random()  # where default_rng() gets a seed when it is given none


def fix() -> None:
    random.seed(0)
    mtrand.set_bit_generator(_SPARE_GENERATOR)
    np.random.seed(0)
    _ENTROPY.seed(0)
    vars(np.random.bit_generator)["randbits"] = _ENTROPY.getrandbits
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


@contextmanager
def kept() -> Iterator[None]:
    """Undo `fix`, and whatever was drawn after it."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(mtrand.set_bit_generator, mtrand.get_bit_generator())
        entropy = vars(np.random.bit_generator)
        undo.callback(entropy.__setitem__, "randbits", entropy.get("randbits"))
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
        yield

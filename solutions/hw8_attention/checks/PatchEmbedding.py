import numpy as np
import torch
from torch import nn

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked


def inputs(rng, n, n_patches, patch_length, width):
    """The three sizes differ, so that each parameter can be told by its number of values."""
    shapes = [(n, n_patches, patch_length), (width, patch_length), (width,), (n_patches, width)]
    return [rng.standard_normal(shape, dtype=np.float32) for shape in shapes]


def public(rng):
    patches, weight = np.float32([[[1, 2, 3], [4, 5, 6]]]), np.float32([*np.eye(3), [1, 1, 1]])
    bias, positions = np.float32([0, 0, 0, 1]), np.float32([[10] * 4, [20] * 4])
    title = "two patches, weights that copy and sum their pixels, and positions of 10 and 20"
    yield Case(title, patches, weight, bias, positions)
    yield Case("tokens shorter than patches", *inputs(rng, 1, 4, 5, 3))
    yield Case("a batch", *inputs(rng, 3, 2, 4, 6))


def hidden(rng):
    yield Case("many patches", *inputs(rng, 2, 16, 9, 12))
    yield Case("as many images as patches", *inputs(rng, 4, 4, 6, 8))
    yield Case("tokens shorter than patches", *inputs(rng, 1, 6, 12, 4))


def probe(answer, patches, weight, bias, positions):
    module = answer(*patches.shape[1:], len(bias))
    require(isinstance(module, nn.Module), "PatchEmbedding should be a torch.nn.Module.")
    wanted = {"the linear weight": weight, "the linear bias": bias, "the table of positions": positions}
    sizes = [parameter.numel() for parameter in module.parameters()]
    is_only_linear = sorted(sizes) == [bias.size, weight.size]
    kept = [value for part in module.modules() for value in [*vars(part).values(), *part.buffers()]]
    require(
        not is_only_linear or any(map(torch.is_tensor, kept)),
        "Your module keeps the linear weight and bias, but no tensor of positions.",
    )
    require(
        not is_only_linear,
        "Your module's only parameters are the linear weight and bias, so training could not change the positions.",
    )
    require(
        sorted(sizes) == sorted(array.size for array in wanted.values()),
        f"Your module's parameters hold {sorted(sizes)} values. It needs three: a linear weight of {weight.size}, "
        f"a bias of {bias.size} and a table of positions of {positions.size}.",
    )
    by_size = dict(zip(sizes, module.parameters()))
    parameters = {name: by_size[array.size] for name, array in wanted.items()}
    flipped = [name for name, array in wanted.items() if parameters[name].squeeze().shape != array.shape]
    with torch.no_grad():
        for name, array in wanted.items():
            values = torch.from_numpy(array.T if name in flipped else array)
            parameters[name].copy_(values.reshape(parameters[name].shape))
    given = tracked(patches=patches)
    tokens = module(given["patches"])
    return {"tokens": tokens, **gradients(tokens, given | parameters, as_lengths=True)}


class LookedUp(nn.Module):
    def __init__(self, n_patches, patch_length, width):
        super().__init__()
        self.table = nn.Embedding(n_patches, width)
        self.body = nn.Sequential(nn.Linear(patch_length, width))

    def forward(self, patches):
        return self.table(torch.arange(patches.shape[1])) + self.body(patches)


class BareParameters(nn.Module):
    def __init__(self, n_patches, patch_length, width):
        super().__init__()
        self.p = nn.Parameter(torch.zeros(1, n_patches, width))
        self.b = nn.Parameter(torch.zeros(width))
        self.w = nn.Parameter(torch.randn(patch_length, width))

    def forward(self, patches):
        return self.p + self.b + patches @ self.w


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=values_then_gradients,
    atol=1e-4,
    alternatives=[LookedUp, BareParameters],
    equivalent={
        "The prompt leaves the starting values free.": [
            f"self.positions = nn.Parameter({start} torch.randn(n_patches, width))"
            for start in ("0.1 +", "0.1 -", "0.1 /", "0.1 //", "0.1 %", "0.1 **", " 1.1 *", " -0.9 *")
        ]
    },
    mistakes=[
        Mistake(
            "positions that are never trained",
            "Your table of positions is not among the module's parameters. Is it a plain tensor, or the result of "
            "arithmetic on a Parameter?",
            {"nn.Parameter(0.1 * torch.randn(n_patches, width))": "0.1 * torch.randn(n_patches, width)"},
            share=0.55,
        ),
        Mistake(
            "no table of positions",
            "Each place needs a learned vector, which the module must keep from one call to the next.",
            {"self.positions = ": "_ = ", " + self.positions": ""},
            share=0.2,
        ),
        Mistake(
            "one vector for all places",
            "If all places share a vector, it cannot tell them apart. Each place needs its own.",
            {"randn(n_patches, width)": "randn(width)"},
            share=0.4,
        ),
        Mistake(
            "positions never used",
            "The positions exist, but your tokens do not depend on them.",
            {" + self.positions": ""},
            share=0.25,
        ),
        Mistake(
            "multiplies by the positions",
            "You scale each token by its position vector. How does the formula combine them?",
            {"+ self.positions": "* self.positions"},
            share=0.55,
        ),
        Mistake(
            "a frozen table",
            "Your positions keep their starting values for ever. They are meant to be learned.",
            {"randn(n_patches, width))": "randn(n_patches, width), requires_grad=False)"},
            share=0.65,
        ),
    ],
)

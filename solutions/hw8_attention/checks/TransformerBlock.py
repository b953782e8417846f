import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked
from cpsy_check.probes.torch_probes import load_weights


def inputs(rng, n, n_tokens, width, hidden):
    norms = [rng.normal(mean, 0.3, width) for mean in (1, 0, 1, 0)]
    mlp = [rng.normal(0, 0.4, shape) for shape in [(hidden, width), hidden, (width, hidden), width]]
    mixing = rng.normal(0, 0.5, (n_tokens, n_tokens)).astype(np.float32)
    tokens = rng.normal(0.5, 2, (n, n_tokens, width)).astype(np.float32)
    return [array.astype(np.float32) for array in norms + mlp], mixing, tokens


def by_hand():
    """A norm makes any two unequal numbers -1 and 1, and GELU makes -10 and 10 into 0 and 10."""
    norm, mlp = [np.ones(2), np.zeros(2)], [10 * np.eye(2), np.zeros(2), np.eye(2), np.zeros(2)]
    swap, tokens = np.float32([[0, 1], [1, 0]]), np.float32([[[0, 6], [8, 0]]])
    return [array.astype(np.float32) for array in norm + norm + mlp], swap, tokens


def public(rng):
    title = "two tokens of two numbers, where `attend` swaps the tokens and the MLP is GELU(10 x)"
    yield Case(title, *by_hand(), linear=True)
    yield Case("one image", *inputs(rng, 1, 3, 6, 8))
    yield Case("a batch", *inputs(rng, 2, 4, 8, 12))
    yield Case("a narrow MLP, and as many tokens as columns", *inputs(rng, 1, 4, 4, 3))


def hidden(rng):
    yield Case("a wide MLP", *inputs(rng, 3, 5, 8, 24))
    yield Case("a narrow MLP", *inputs(rng, 2, 6, 12, 7))
    yield Case("as many tokens as columns", *inputs(rng, 1, 8, 8, 16))


class Mixer(nn.Module):
    """Stands in for attention, so that the block is judged alone."""

    def __init__(self, mixing, linear):
        super().__init__()
        self.mixing, self.is_linear = torch.from_numpy(mixing), linear

    def forward(self, tokens):
        mixed = self.mixing @ tokens
        return mixed if self.is_linear else mixed.sin()


def probe(answer, weights, mixing, tokens, linear=False):
    given = tracked(tokens=tokens)
    hidden, width = weights[4].shape
    block = answer(width, hidden, Mixer(mixing, linear))
    parameters = load_weights(block, weights, given["tokens"].detach())
    layers = ["first norm", "second norm", "first linear", "second linear"]
    names = [f"the {layer} {part}" for layer in layers for part in ("weight", "bias")]
    output = block(given["tokens"])
    return {"output": output, **gradients(output, given | dict(zip(names, parameters)))}


class TwoBranches(nn.Module):
    def __init__(self, width, hidden, attend):
        super().__init__()
        self.down, self.up = nn.Linear(hidden, width), nn.Linear(width, hidden)
        self.late = nn.LayerNorm(width)
        self.early = nn.Sequential(nn.LayerNorm(width), attend)

    def forward(self, x):
        x = self.early(x) + x
        return self.down(F.gelu(self.up(self.late(x)))) + x


exercise = Exercise(
    points=14,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=values_then_gradients,
    rtol=1e-3,
    atol=5e-4,
    forbidden=["torch.nn.TransformerEncoderLayer", "torch.nn.MultiheadAttention"],
    alternatives=[TwoBranches],
    mistakes=[
        Mistake(
            "attention replaces the tokens",
            "The first step's result replaces your tokens. It should be added to them.",
            {"tokens + self.attend": "self.attend"},
            share=0.55,
        ),
        Mistake(
            "the MLP replaces the tokens",
            "The second step's result replaces your tokens. It should be added to them.",
            {"mixed + self.mlp": "self.mlp"},
            share=0.55,
        ),
        Mistake(
            "adds the MLP to the block's input",
            "The MLP's result is added to the block's input, so attention's result is lost from the sum.",
            {"mixed + self.mlp": "tokens + self.mlp"},
            share=0.65,
        ),
        Mistake(
            "adds to the normalised tokens",
            "Each step reads a normalised copy, but adds to the tokens as they were before normalising.",
            {
                "tokens + self.attend": "self.first_norm(tokens) + self.attend",
                "mixed + self.mlp": "self.second_norm(mixed) + self.mlp",
            },
            share=0.6,
        ),
        Mistake(
            "normalises after the MLP",
            "Your second LayerNorm comes after the MLP, as in the first transformers. Here each comes "
            "before its step.",
            {
                "tokens + self.attend(self.first_norm(tokens))": "self.first_norm(tokens + self.attend(tokens))",
                "mixed + self.mlp(self.second_norm(mixed))": "self.second_norm(mixed + self.mlp(mixed))",
            },
            share=0.55,
        ),
        Mistake(
            "adds in place",
            "`+=` overwrites tokens that the backward pass still needs. Make a new tensor for each sum.",
            {
                "mixed = tokens +": "tokens +=",
                "mixed": "tokens",
            },
            share=0.8,
        ),
        Mistake(
            "only one LayerNorm",
            "Your block uses the weights of only one LayerNorm. Each of the two steps needs a separate one.",
            {"self.second_norm(mixed)": "self.first_norm(mixed)"},
            share=0.7,
        ),
        Mistake(
            "ReLU for GELU",
            "Your MLP uses a ReLU. Which nonlinearity does the prompt name?",
            {"GELU": "ReLU"},
            share=0.8,
        ),
    ],
)

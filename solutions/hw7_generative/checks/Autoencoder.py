import numpy as np
import torch
from torch import nn

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.torch_probes import load_weights


def case(title, rng, batch, n_pixels, n_hidden, n_code):
    layers = [(n_hidden, n_pixels), (n_code, n_hidden), (n_hidden, n_code), (n_pixels, n_hidden)]
    weights = [rng.normal(0, n**-0.5, shape) for m, n in layers for shape in [(m, n), (m,)]]
    images, codes = rng.uniform(0, 1, (batch, n_pixels)), rng.normal(size=(batch, n_code))
    # Move one code below zero, or a ReLU on the code could go unseen.
    encoded = (images @ weights[0].T + weights[1]).clip(min=0) @ weights[2].T + weights[3]
    weights[3][0] -= encoded[:, 0].min() + 0.5
    return Case(title, weights, images, codes)


def public(rng):
    encoder = [[[1, -1], [-1, 1]], [0, 0], [[-2, 1]], [1]]
    decoder = [[[1], [-1]], [0, 0], [[1, 2], [-1, 1]], [0, 1]]
    weights = [np.array(values, dtype=float) for values in encoder + decoder]
    title = "one image of two pixels, a code of one number, and whole-number weights"
    yield Case(title, weights, np.array([[1.0, 0.0]]), np.array([[2.0]]))
    yield case("six pixels and a code of two", rng, 4, 6, 5, 2)
    yield case("nine pixels and a code of four", rng, 5, 9, 7, 4)


def hidden(rng):
    yield case("a wide hidden layer", rng, 6, 16, 24, 3)
    yield case("a code of one number", rng, 5, 8, 10, 1)
    yield case("one image", rng, 1, 10, 12, 6)
    yield case("all sizes equal", rng, 8, 8, 8, 8)


def probe(answer, weights, images, codes):
    images, codes = torch.tensor(images).float(), torch.tensor(codes).float()
    network = answer(images.shape[1], len(weights[0]), codes.shape[1])
    require(torch.is_tensor(network(images)), "`forward` should return one tensor: the reconstructions.")
    parameters = load_weights(network, weights, images)
    drawn = network(images)
    require(drawn.requires_grad, "No gradient can flow through your network's output.")
    return {
        "encode(images)": network.encode(images),
        "decode(codes)": network.decode(codes),
        "forward(images)": drawn,
        "gradients, by layer": torch.autograd.grad(drawn.square().sum(), parameters, materialize_grads=True),
    }


class Stacked(nn.Module):
    def __init__(self, n_pixels, n_hidden, n_code):
        super().__init__()
        self.up = nn.Sequential(
            nn.Linear(n_code, n_hidden), nn.ReLU(inplace=True), nn.Linear(n_hidden, n_pixels), nn.Sigmoid()
        )
        self.down = nn.Sequential(nn.Linear(n_pixels, n_hidden), nn.ReLU(), nn.Linear(n_hidden, n_code))

    def encode(self, images):
        return self.down(images)

    def decode(self, codes):
        return self.up(codes)

    def forward(self, images):
        return self.up(self.down(images))


exercise = Exercise(
    points=12,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=2e-5,
    alternatives=[Stacked],
    mistakes=[
        Mistake(
            "ReLU on the code",
            "Your codes are never negative, which wastes most of the code space. The encoder ends on a linear layer.",
            {"self.into_encoder(images).relu())": "self.into_encoder(images).relu()).relu()"},
            share=0.7,
        ),
        Mistake(
            "no sigmoid",
            "Your decoder can draw pixels below 0 and above 1. What should its last step be?",
            {".sigmoid()": ""},
            share=0.7,
        ),
        Mistake(
            "the sigmoid is in forward",
            "`forward` is right, but `decode` alone gives raw scores. Later cells draw with `decode`, so the "
            "squashing belongs there.",
            {
                ".sigmoid()": "",
                "self.decode(self.encode(images))": "self.decode(self.encode(images)).sigmoid()",
            },
            share=0.8,
        ),
        Mistake(
            "no ReLU",
            "Two linear layers in a row are one linear layer, so your encoder can only do what PCA does.",
            {".relu()": ""},
            share=0.45,
        ),
        Mistake(
            "layers that are not registered",
            "A module trains only the layers that it holds as attributes. One that is made afresh on each call, "
            "or kept in a plain list, never learns.",
            {"self.to_code(self": "nn.Linear(self.to_code.in_features, self.to_code.out_features)(self"},
            share=0.5,
        ),
        Mistake(
            "the code is detached",
            "Your outputs are right, but no gradient gets back through the code, so the encoder would never learn.",
            {"self.decode(self.encode(images))": "self.decode(self.encode(images).detach())"},
            share=0.6,
        ),
    ],
)

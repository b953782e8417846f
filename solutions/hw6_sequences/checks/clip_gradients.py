import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require


def draw(rng, norm, shapes=((3, 2), (4,), (2, 2, 2))):
    """Gradients whose joint length is `norm`."""
    parts = [rng.normal(size=shape) for shape in shapes]
    length = np.sqrt(sum(np.sum(part**2) for part in parts))
    return [part * norm / length for part in parts]


def public(rng):
    yield Case(
        "gradients (3, -4) and (12), and a limit of 2", [np.array([3.0, -4.0]), np.array([[12.0]])], 2.0
    )
    yield Case("already short enough", draw(rng, 0.6), 1.5)
    yield Case("a parameter with no gradient", [None, *draw(rng, 7.0)], 3.0)
    yield Case("parameters from a generator", draw(rng, 9.0), 0.5, generator=True)
    yield Case("too long only when taken together", [np.array([0.3]), np.array([-0.4])], 0.45)
    yield Case("one parameter, just under the limit", [np.array([3.0, 4.0])], 5.2)
    yield Case("a huge gradient", [np.array([3e4, 0.0]), None, np.array([-4e4])], 4.0)
    yield Case("gradients of zero", [np.zeros(2), np.zeros(1)], 2.0)
    yield Case("an infinite limit", [np.array([3.0, 4.0])], np.inf)


def hidden(rng):
    yield Case("a huge gradient", draw(rng, rng.uniform(1e4, 1e5)), 5.0)
    yield Case("too long only when taken together", draw(rng, rng.uniform(2.1, 2.2), [(20,)] * 4), 2.0)
    yield Case("just under the limit", draw(rng, rng.uniform(2.7, 2.9)), 3.0)
    yield Case("a small limit", draw(rng, rng.uniform(0.4, 0.8)), 0.25)
    yield Case("no gradient in the middle", [*draw(rng, 6.0), None, *draw(rng, 4.0)], 1.5, generator=True)
    yield Case("a generator of one parameter", draw(rng, rng.uniform(5, 9), [(3, 3)]), 2.0, generator=True)
    yield Case("gradients of zero", [np.zeros((2, 3)), np.zeros(2)], 1.0)
    yield Case("an infinite limit", draw(rng, rng.uniform(5, 9)), np.inf)


def probe(answer, parameters, max_norm, generator=False):
    """`parameters` arrives as their gradients."""
    tensors = [torch.nn.Parameter(torch.ones(2 if grad is None else grad.shape)) for grad in parameters]
    for tensor, grad in zip(tensors, parameters):
        tensor.grad = None if grad is None else torch.tensor(grad).float()
    length = answer(iter(tensors) if generator else list(tensors), max_norm)
    require(
        all((tensor == 1).all() for tensor in tensors),
        "Your code changed the parameters' own values. Only their gradients should change.",
    )
    return {"returned length": length, "gradients": [tensor.grad for tensor in tensors]}


def always_rescale(parameters, max_norm):
    having = [parameter for parameter in parameters if parameter.grad is not None]
    length = sum(parameter.grad.square().sum() for parameter in having).sqrt()
    for parameter in having:
        parameter.grad = parameter.grad * torch.clamp(max_norm / (length + 1e-6), max=1)
    return length


exercise = Exercise(
    points=12,
    public=public,
    hidden=hidden,
    probe=probe,
    forbidden=[
        *(f"torch.nn.utils.{name}" for name in ("clip_grad_norm_", "clip_grad_norm")),
        *(f"torch.nn.utils.{name}" for name in ("clip_grads_with_norm_", "get_total_norm")),
        "torch.nn.utils.clip_grad.clip_grad_norm_",
    ],
    alternatives=[always_rescale],
    mistakes=[
        Mistake(
            "clips each tensor by itself",
            "You shorten each parameter's gradient by its own factor, which turns the joint vector. "
            "One factor serves them all.",
            {"grad.mul_(max_norm / norm)": "grad.mul_((max_norm / grad.norm()).clamp(max=1))"},
            share=0.45,
        ),
        Mistake(
            "clips each number",
            "You cut off each entry at the limit, which changes the direction. Limit the length of the whole vector.",
            {"grad.mul_(max_norm / norm)": "grad.clamp_(-max_norm, max_norm)"},
            share=0.35,
        ),
        Mistake(
            "lengthens short gradients",
            "A gradient that is already within the limit should stay as it is.",
            {"if norm > max_norm": "if norm > 0"},
            share=0.6,
        ),
        Mistake(
            "rescales the wrong gradients",
            "You lengthen short gradients and leave long ones alone. Which way does your comparison point?",
            {"if norm > max_norm": "if norm < max_norm"},
            share=0.65,
        ),
        Mistake(
            "adds the lengths",
            "The length of a joined vector is not the sum of its parts' lengths. Think of Pythagoras.",
            {"torch.cat([grad.flatten() for grad in grads]).norm()": "sum(grad.norm() for grad in grads)"},
            share=0.55,
        ),
        Mistake(
            "the gradients do not change",
            "You return the right length, but a gradient that is too long stays as it was. Is the line that "
            "shortens it reached, also when a generator has been read once? Does it change the parameter's "
            "own `.grad`, or only a copy?",
            {"grad.mul_(max_norm / norm)": "grad = grad * (max_norm / norm)"},
            share=0.5,
        ),
        Mistake(
            "clips nothing from a generator",
            "When the parameters come from a generator, their gradients stay as they were. Do you loop over "
            "it twice? It is empty the second time.",
            {"for grad in grads:": "for grad in [p.grad for p in parameters if p.grad is not None]:"},
            share=0.8,
        ),
        Mistake(
            "returns the clipped length",
            "Report the length that the gradient had before you shortened it.",
            {"return norm": "return min(norm, max_norm)"},
            share=0.8,
        ),
    ],
    equivalent={"At the limit the factor is 1.": ["if norm >= max_norm:"]},
)

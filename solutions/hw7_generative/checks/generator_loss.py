import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_probes import call_on_copies, gradients_of_sum, tracked


def public(rng):
    yield Case("one fake with a logit of -1", np.array([[-1.0]]))
    yield Case("a batch", rng.uniform(-4, 3, (5, 1)))
    yield Case("logits of 200", np.array([[-200.0], [200.0], [1.0]]))


def hidden(rng):
    yield Case("a large batch", rng.uniform(-4, 3, (64, 1)))
    yield Case("fakes that are caught", rng.uniform(-6, -2, (7, 1)))
    yield Case("fakes that pass", rng.uniform(0.5, 3, (4, 1)))
    yield Case("hopeless fakes", rng.uniform(-200, -120, (3, 1)))


def probe(answer, fake_logits):
    given = tracked(fake_logits=fake_logits)
    loss = call_on_copies(answer, *given.values())
    return {"loss": loss, **gradients_of_sum(loss, given)}


def by_softplus(fake_logits):
    return torch.nn.functional.softplus(-fake_logits).sum() / len(fake_logits)


exercise = Exercise(
    points=5,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=1e-5,
    alternatives=[by_softplus],
    mistakes=[
        Mistake(
            "the minimax loss",
            "This is the minimax loss, built on 1 - D. The prompt asks for the one built on D itself.",
            {"-nn.functional.logsigmoid(fake": "nn.functional.logsigmoid(-fake"},
            share=0.45,
        ),
        Mistake(
            "helps the discriminator",
            "Your loss is lowest when the fakes are caught. Which label does the generator want them to get?",
            {"(fake_logits).": "(-fake_logits)."},
            share=0.45,
        ),
        Mistake(
            "wrong sign",
            "You return what the generator wants to make large. An optimizer makes its loss small.",
            {"return -": "return "},
            share=0.65,
        ),
        Mistake(
            "sums over the batch",
            "Your loss grows with the size of the batch. The formula takes a mean.",
            {".mean()": ".sum()"},
            share=0.7,
        ),
        Mistake(
            "overflow at large logits",
            "A very negative logit makes your loss infinite. A sigmoid rounds to 0 there, and the exp in "
            "log(1 + exp(-s)) overflows. Use a function that does both steps at once.",
            {"nn.functional.logsigmoid(fake_logits)": "fake_logits.sigmoid().log()"},
            share=0.65,
        ),
        Mistake(
            "an epsilon inside the logarithm",
            "At large logits your loss is capped, as when a small number is added inside the logarithm or "
            "sets a floor there. That kills the gradient, just where the fakes are worst. Work from the "
            "logits in one step.",
            {"nn.functional.logsigmoid(fake_logits)": "(fake_logits.sigmoid() + 1e-8).log()"},
            share=0.65,
        ),
        Mistake(
            "the loss is capped at 100",
            "At large logits a sample costs you at most 100, as in a cross-entropy that is given "
            "probabilities. That loses its gradient once the sigmoid rounds off. Work from the logits in "
            "one step.",
            {
                "-nn.functional.logsigmoid(fake_logits)": (
                    "nn.functional.binary_cross_entropy(fake_logits.sigmoid(), torch.ones_like(fake_logits))"
                )
            },
            share=0.7,
        ),
    ],
)

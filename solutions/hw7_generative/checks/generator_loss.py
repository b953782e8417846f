import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_probes import call_on_copies, gradients_of_sum, tracked


def public(rng):
    yield Case("one fake", np.array([[-1.0]]))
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
        ),
        Mistake(
            "helps the discriminator",
            "Your loss is lowest when the fakes are caught. Which label does the generator want them to get?",
            {"(fake_logits).": "(-fake_logits)."},
        ),
        Mistake(
            "wrong sign",
            "You return what the generator wants to make large. An optimizer makes its loss small.",
            {"return -": "return "},
        ),
        Mistake(
            "sums over the batch",
            "Your loss grows with the size of the batch. The formula takes a mean.",
            {".mean()": ".sum()"},
        ),
        Mistake(
            "overflow at large logits",
            "Moderate logits work, but a very negative one breaks the step before your logarithm: a sigmoid "
            "rounds to 0, and the exp in log(1 + exp(-s)) overflows. Use a function that does both steps at once.",
            {"nn.functional.logsigmoid(fake_logits)": "fake_logits.sigmoid().log()"},
        ),
        Mistake(
            "an epsilon inside the logarithm",
            "Moderate logits work, but a small number added inside the logarithm caps the loss and kills its "
            "gradient, just where the fakes are worst. Work from the logits in one step.",
            {"nn.functional.logsigmoid(fake_logits)": "(fake_logits.sigmoid() + 1e-8).log()"},
        ),
        Mistake(
            "cross-entropy of probabilities",
            "Moderate logits work, but a loss that is given probabilities is capped, and loses its gradient, once "
            "the sigmoid rounds off. Work from the logits in one step.",
            {
                "-nn.functional.logsigmoid(fake_logits)": (
                    "nn.functional.binary_cross_entropy(fake_logits.sigmoid(), torch.ones_like(fake_logits))"
                )
            },
        ),
    ],
)

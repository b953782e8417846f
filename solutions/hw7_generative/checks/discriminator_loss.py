import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_probes import call_on_copies, gradients_of_sum, tracked


def draw(rng, n_real, n_fake):
    return rng.uniform(-2, 4, (n_real, 1)), rng.uniform(-4, 2, (n_fake, 1))


def public(rng):
    # Not 0, where a right answer that is built on abs() has a kink.
    yield Case("one real logit of 2 and one fake logit of -1", np.array([[2.0]]), np.array([[-1.0]]))
    yield Case("equal batches", *draw(rng, 4, 4))
    yield Case("batches of different sizes", *draw(rng, 3, 5))
    yield Case("logits of 200", np.array([[-200.0], [200.0]]), np.array([[200.0], [-200.0], [1.0]]))
    yield Case("more real samples than fakes", *draw(rng, 3, 2))


def hidden(rng):
    yield Case("large batches", *draw(rng, 64, 64))
    yield Case("one of each", *draw(rng, 1, 1))
    yield Case("more real samples than fakes", *draw(rng, 9, 2))
    yield Case("sure and wrong", rng.uniform(-200, -120, (4, 1)), rng.uniform(120, 200, (3, 1)))


def probe(answer, real_logits, fake_logits):
    given = tracked(real_logits=real_logits, fake_logits=fake_logits)
    loss = call_on_copies(answer, *given.values())
    return {"loss": loss, **gradients_of_sum(loss, given)}


def as_a_classifier(real_logits, fake_logits):
    entropy = torch.nn.BCEWithLogitsLoss()
    on_real = entropy(real_logits, torch.ones_like(real_logits))
    return on_real + entropy(fake_logits, torch.zeros_like(fake_logits))


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=1e-5,
    alternatives=[as_a_classifier],
    mistakes=[
        Mistake(
            "real and fake are swapped",
            "Your loss is low when fakes get high logits. A high logit should mean real.",
            {"(real_logits)": "(-real_logits)", "(-fake_logits)": "(fake_logits)"},
            share=0.55,
        ),
        Mistake(
            "wrong sign",
            "You return what the discriminator wants to make large. An optimizer makes its loss small.",
            {"= -nn": "= nn"},
            share=0.65,
        ),
        Mistake(
            "one mean over both batches",
            "You pool the real and the fake samples. Each batch has its own mean, and the two means are added.",
            {"on_real.mean() + on_fake.mean()": "torch.cat([on_real, on_fake]).mean()"},
            share=0.65,
        ),
        Mistake(
            "sums over the batch",
            "Your loss grows with the size of the batches. The formula takes means.",
            {".mean()": ".sum()"},
            share=0.7,
        ),
        Mistake(
            "overflow at large logits",
            "A large logit makes your loss infinite. A sigmoid rounds to 0 or 1 there, and the exp in "
            "log(1 + exp(s)) overflows. The prompt names functions that avoid both.",
            {"nn.functional.logsigmoid(": "(lambda s: s.sigmoid().log())("},
            share=0.65,
        ),
        Mistake(
            "an epsilon inside the logarithm",
            "At large logits your loss is capped, as when a small number is added inside the logarithm or "
            "sets a floor there. That kills the gradient, just where the discriminator is most wrong. Work "
            "from the logits in one step.",
            {"nn.functional.logsigmoid(": "(lambda s: (s.sigmoid() + 1e-8).log())("},
            share=0.65,
        ),
        Mistake(
            "the loss is capped at 100",
            "At large logits a sample costs you at most 100, as in a cross-entropy that is given "
            "probabilities. That loses its gradient once the sigmoid rounds off. Work from the logits in "
            "one step.",
            {
                "-nn.functional.logsigmoid(": (
                    "(lambda s: nn.functional.binary_cross_entropy(s.sigmoid(), torch.ones_like(s)))("
                )
            },
            share=0.7,
        ),
    ],
)

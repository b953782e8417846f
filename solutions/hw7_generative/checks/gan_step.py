import numpy as np
import torch
from torch import nn

from autograder.checks import Case, Exercise, Mistake, require


def case(title, rng, rounds, n_real, n_fake, features, momentum=0.0):
    def weights(n_in, n_out):
        return [rng.normal(0, 0.6, shape) for shape in [(4, n_in), (4,), (n_out, 4), (n_out,)]]

    real, noise = rng.normal(1, 1, (rounds, n_real, features)), rng.normal(size=(rounds, n_fake, 3))
    return Case(title, weights(3, features), weights(features, 1), real, noise, momentum)


def public(rng):
    copies, one = [np.ones((1, 1)), np.zeros(1)], np.ones((1, 1, 1))
    title = "a real 1, a noise of -1, and linear networks of weight 1 and bias 0 (SGD: D at 0.2, G at 0.3)"
    yield Case(title, copies, copies, one, -one, 0.0)
    yield case("one round", rng, 1, 5, 5, 2)
    yield case("three rounds in a row", rng, 3, 6, 4, 2)
    yield case("optimizers with momentum, and more fakes than real samples", rng, 2, 2, 3, 1, momentum=0.5)


def hidden(rng):
    yield case("one round, more fakes than real samples", rng, 1, 3, 7, 4)
    yield case("two rounds on single numbers", rng, 2, 8, 8, 1)
    yield case("four rounds", rng, 4, 6, 5, 3)
    yield case("optimizers with momentum", rng, 3, 5, 6, 2, momentum=0.5)


def probe(answer, g_weights, d_weights, real, noise, momentum):
    generator, discriminator = build(g_weights), build(d_weights)
    g_optimizer = torch.optim.SGD(generator.parameters(), 0.3, momentum)
    d_optimizer = torch.optim.SGD(discriminator.parameters(), 0.2, momentum)
    events = record(generator, discriminator, d_optimizer)
    losses = []
    for batch, draws in zip(torch.tensor(real).float(), torch.tensor(noise).float()):
        events.clear()
        try:
            losses.append(answer(generator, discriminator, g_optimizer, d_optimizer, batch, draws))
        finally:
            # Also after an error, since a missing detach often shows first as one from autograd.
            early = events[: events.index("update")] if "update" in events else events
            require(
                ("logit pushed down", "generator reached") not in zip(early, early[1:]),
                "The backward pass of the discriminator's loss reached the generator's weights.",
            )
    return {
        "losses of each round": losses,
        "discriminator's weights": list(discriminator.parameters()),
        "generator's weights": list(generator.parameters()),
    }


def build(weights):
    first, *rest = (nn.Linear(*reversed(matrix.shape)) for matrix in weights[::2])
    network = nn.Sequential(first, nn.Tanh(), *rest) if rest else nn.Sequential(first)
    for parameter, values in zip(network.parameters(), weights):
        parameter.data = torch.tensor(values).float()
    return network


def record(generator, discriminator, d_optimizer):
    """A list that fills as gradients flow. Only the discriminator's loss pushes a fake's logit down."""
    events = []

    def watch_logits(_, inputs, logits):
        if inputs[0].requires_grad and logits.requires_grad:
            logits.register_hook(lambda grad: events.append("logit pushed down" if grad.max() > 0 else "up"))

    discriminator.register_forward_hook(watch_logits)
    generator[-1].bias.register_hook(lambda _: events.append("generator reached"))
    d_optimizer.register_step_post_hook(lambda *_: events.append("update"))
    return events


def two_backward_passes(generator, discriminator, g_optimizer, d_optimizer, real, noise):
    softplus = nn.functional.softplus
    with torch.no_grad():
        fakes = generator(noise)
    parts = [softplus(-discriminator(real)).mean(), softplus(discriminator(fakes)).mean()]
    for part in parts:
        part.backward()
    d_optimizer.step()
    discriminator.zero_grad()
    discriminator.requires_grad_(False)
    fooling = softplus(-discriminator(generator(noise))).mean()
    fooling.backward()
    g_optimizer.step()
    generator.zero_grad()
    discriminator.requires_grad_(True)
    return float(sum(parts).detach()), float(fooling.detach())


def chosen_inputs(generator, discriminator, g_optimizer, d_optimizer, real, noise):
    losses = []
    for player, optimizer in [(discriminator, d_optimizer), (generator, g_optimizer)]:
        logits = discriminator(torch.cat([real, generator(noise)]))
        on_real, on_fake = logits.sigmoid().split([len(real), len(noise)])
        loss = -on_fake.log().mean() if losses else -on_real.log().mean() - (1 - on_fake).log().mean()
        player.zero_grad(set_to_none=False)
        loss.backward(inputs=list(player.parameters()))
        optimizer.step()
        losses.append(loss.item())
    return losses


def generator_first(generator, discriminator, g_optimizer, d_optimizer, real, noise):
    softplus = nn.functional.softplus

    def update(optimizer, loss):
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item()

    g_loss = update(g_optimizer, softplus(-discriminator(generator(noise))).mean())
    on_fakes = softplus(discriminator(generator(noise).detach())).mean()
    return update(d_optimizer, softplus(-discriminator(real)).mean() + on_fakes), g_loss


exercise = Exercise(
    points=16,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=2e-5,
    alternatives=[two_backward_passes, chosen_inputs],
    mistakes=[
        Mistake(
            "missing detach",
            "The fakes that the discriminator trains on are still tied to the generator's graph. For that update "
            "they should be plain data: detach them.",
            {"fake.detach()": "fake"},
            share=0.65,
        ),
        Mistake(
            "no zero_grad",
            "Your first round is right, and later ones drift: neither network's old gradients are cleared.",
            {"    d_optimizer.zero_grad()\n": "", "    g_optimizer.zero_grad()\n": ""},
            share=0.55,
        ),
        Mistake(
            "no zero_grad for the discriminator",
            "The discriminator's update includes gradients left over from earlier rounds. Clear them first.",
            {"    d_optimizer.zero_grad()\n": ""},
            share=0.7,
        ),
        Mistake(
            "no zero_grad for the generator",
            "The generator's update includes gradients left over from earlier rounds. Clear them first.",
            {"    g_optimizer.zero_grad()\n": ""},
            share=0.7,
        ),
        Mistake(
            "the discriminator is cleared too early",
            "You clear the discriminator's gradients, but the generator's backward pass then fills them again, "
            "and they spoil its next update.",
            {
                "    d_optimizer.zero_grad()\n": "",
                "d_optimizer.step()": "d_optimizer.step(); d_optimizer.zero_grad()",
            },
            share=0.75,
        ),
        Mistake(
            "the generator never changes",
            "Your generator keeps its weights. Does its loss get fakes that are still tied to them, and "
            "does its optimizer then step on that gradient?",
            {"discriminator(fake))": "discriminator(fake.detach()))"},
            share=0.5,
        ),
        Mistake(
            "the discriminator stays frozen",
            "In a later round, a loss has no weights to send a gradient to. Do you freeze the discriminator "
            "for the generator's turn, and never unfreeze it?",
            {"d_optimizer.step()": "d_optimizer.step(); discriminator.requires_grad_(False)"},
            share=0.7,
        ),
        Mistake(
            "the generator plays the old discriminator",
            "The generator's loss is computed before the discriminator has moved. They take turns, "
            "and the discriminator goes first.",
            {
                "    d_optimizer.step()\n": "    pending = [p.grad.clone() for p in discriminator.parameters()]\n",
                "    g_optimizer.step()\n": (
                    "    g_optimizer.step()\n"
                    "    for p, grad in zip(discriminator.parameters(), pending):\n"
                    "        p.grad = grad\n"
                    "    d_optimizer.step()\n"
                ),
            },
            share=0.6,
        ),
        Mistake(
            "the losses are swapped",
            "Both updates are right, but the discriminator's loss should come first in what you return.",
            {"d_loss.item(), g_loss.item()": "g_loss.item(), d_loss.item()"},
            share=0.85,
        ),
        Mistake(
            "the generator goes first",
            "The discriminator takes the first turn of each round.",
            generator_first,
            share=0.65,
        ),
        Mistake(
            "neither network changes",
            "Both networks keep their weights. Does each optimizer take a step, and is the gradient still "
            "there when it does, or already cleared?",
            {
                "d_loss.backward()": "d_loss.backward(); d_optimizer.zero_grad()",
                "g_loss.backward()": "g_loss.backward(); g_optimizer.zero_grad()",
            },
            share=0.45,
        ),
        Mistake(
            "fresh noise for the generator",
            "Many GANs draw new noise for the generator's turn, but here both turns use the `noise` that is given.",
            {"discriminator(fake))": "discriminator(generator(torch.randn_like(noise))))"},
            share=0.8,
        ),
    ],
)

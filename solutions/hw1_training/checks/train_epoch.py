import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from autograder.checks import Case, Exercise, Mistake, require


def problem(rng, n, batch_size, n_classes=3):
    shapes = ((5, 4), (5,), (n_classes, 5), (n_classes,))
    weights = [rng.normal(size=shape) / 2 for shape in shapes]
    return weights, rng.normal(size=(n, 4)), rng.permutation(np.arange(n) % n_classes), batch_size


def public(rng):
    weights = [np.zeros((1, 1)), np.zeros(1), np.array([[1.0], [-1.0]]), np.zeros(2)]
    yield Case(
        "one example, one tanh unit, one step at rate 0.2", weights, np.array([[2.0]]), np.array([0]), 1
    )
    yield Case("one batch", *problem(rng, 6, 6))
    yield Case("three equal batches", *problem(rng, 12, 4))
    yield Case("two epochs with momentum", *problem(rng, 8, 4), epochs=2, momentum=0.5)
    yield Case("a short last batch", *problem(rng, 10, 4))
    yield Case("a model left in evaluation mode", *problem(rng, 5, 5), training=False)


def hidden(rng):
    yield Case("five equal batches", *problem(rng, 30, 6, n_classes=6))
    yield Case("batches of one", *problem(rng, 5, 1))
    yield Case("three epochs with momentum", *problem(rng, 12, 6), epochs=3, momentum=0.8)
    yield Case("one example left over", *problem(rng, 17, 8, n_classes=4))
    yield Case("a batch size larger than the data", *problem(rng, 7, 32))
    yield Case("a model left in evaluation mode", *problem(rng, 8, 4), training=False)


def probe(answer, weights, inputs, labels, batch_size, epochs=1, momentum=0.0, training=True):
    (width, n_inputs), n_classes = weights[0].shape, len(weights[-1])
    # Tanh has no kink at which rounding could send two right answers different ways.
    model = nn.Sequential(nn.Linear(n_inputs, width), nn.Tanh(), nn.Linear(width, n_classes)).train(training)
    model.load_state_dict(dict(zip(model.state_dict(), map(torch.tensor, weights))))
    modes = []
    model[0].register_forward_pre_hook(lambda layer, _: modes.append(layer.training))
    examples = TensorDataset(
        torch.tensor(inputs, dtype=torch.float32), torch.tensor(labels, dtype=torch.long)
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=0.2, momentum=momentum)
    for _ in range(epochs):
        loss = answer(model, DataLoader(examples, batch_size), optimizer)
    require(loss is not None, "The result is None. Is a `return` missing?")
    require(all(modes), "The model was run in evaluation mode.")
    return {"trained_parameters": dict(model.named_parameters()), "loss": loss}


def clears_afterwards(model, loader, optimizer):
    criterion, losses = nn.CrossEntropyLoss(reduction="none"), []
    model.train(True)
    for batch in loader:
        each = criterion(model.forward(batch[0]), batch[1])
        each.mean().backward()
        optimizer.step()
        model.zero_grad(set_to_none=False)
        losses += each.tolist()
    return np.mean(losses)


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=1e-5,  # several steps in float32
    alternatives=[clears_afterwards],
    mistakes=[
        Mistake(
            "forgets zero_grad",
            "The gradients are never cleared, so each step also repeats those of all earlier batches. "
            "PyTorch adds to a stored gradient; it does not replace it.",
            {"optimizer.zero_grad()": "pass"},
            share=0.5,
        ),
        Mistake(
            "zero_grad once per epoch",
            "The gradients are cleared once, and then pile up from batch to batch. Each step needs a "
            "clean start.",
            {"optimizer.zero_grad()": "pass", "model.train()": "model.train().zero_grad()"},
            share=0.55,
        ),
        Mistake(
            "the weights never change",
            "A step needs gradients: they must be computed, then used, and not cleared between the two.",
            {"optimizer.step()": "pass"},
            share=0.35,
        ),
        Mistake(
            "stays in evaluation mode",
            "Validation leaves a model in evaluation mode, which switches off dropout. Switch it back first.",
            {"model.train()": "pass"},
            share=0.8,
        ),
        Mistake(
            "averages over batches",
            "The training is right, but in your mean a short batch counts as much as a full one.",
            {" * len(labels)": "", "count += len(labels)": "count += 1"},
            share=0.8,
        ),
        Mistake(
            "adds up batch means",
            "Each batch's loss is already a mean. What does it take to turn it back into that batch's total?",
            {" * len(labels)": ""},
            share=0.65,
        ),
        Mistake(
            "returns the last batch's loss",
            "The training is right, but the loss that you return is that of one batch, not of the epoch.",
            {"return total / count": "return loss.item()"},
            share=0.6,
        ),
        Mistake(
            "softmax twice",
            "PyTorch's cross-entropy applies the softmax itself, so it needs the raw logits.",
            {"model(inputs)": "model(inputs).softmax(dim=1)"},
            share=0.6,
        ),
    ],
)

import math

import numpy as np

from autograder.checks import Case, Exercise, Mistake, require


def batch(rng, n, n_classes):
    return 2 * rng.normal(size=(n, n_classes)), rng.permutation(np.arange(n) % n_classes)


def public(rng):
    yield Case("one example, with four equal logits", np.zeros((1, 4)), np.array([1]))
    yield Case("two examples, three classes", np.array([[2.0, 0.0, -1.0], [0.5, 1.5, 0.0]]), np.array([0, 2]))
    yield Case("as many examples as classes", *batch(rng, 4, 4))
    yield Case("logits in the thousands", np.array([[1000.0, 1001.0], [-2000.0, -2002.0]]), np.array([0, 1]))
    yield Case("confident and wrong", np.array([[1500.0, -500.0], [1.0, 0.0]]), np.array([1, 0]))


def hidden(rng):
    yield Case("a batch of 32", *batch(rng, 32, 8))
    yield Case("as many examples as classes", *batch(rng, 6, 6))
    yield Case("two classes", *batch(rng, 9, 2))
    yield Case("one example", rng.normal(size=(1, 5)), np.array([4]))
    yield Case("classes missing from the batch", rng.normal(size=(7, 6)), rng.integers(1, 4, 7))
    # Quarters stay exact in float32, also beside thousands.
    logits, labels = rng.integers(-12, 12, (5, 4)) / 4, np.array([3, 0, 1, 2, 1])
    yield Case("every logit is large", logits + 3000, labels)
    yield Case("rows of very different size", logits + 1000 * np.arange(-2, 3)[:, None], labels)
    yield Case("confident and wrong", logits - 1000 * np.eye(4)[labels], labels)


def measure(output, case):
    loss, grad = output
    expected_loss, expected_grad = case.expected
    # Padding or clipping caps the loss at a value that depends on the small number chosen.
    too_small = expected_loss > 500 and 1 < loss < 0.4 * expected_loss
    capped = too_small and np.allclose(grad, expected_grad, rtol=0, atol=1e-4)
    require(not capped, "The gradient is right, but the loss of a confident wrong answer is far too small.")
    return {"loss": loss, "grad_logits": grad}


def example_by_example(logits, labels):
    losses, grads = [], []
    for row, label in zip(logits.tolist(), labels):
        log_total = np.logaddexp.reduce(row)
        losses.append(log_total - row[label])
        grads.append([(math.exp(z - log_total) - (c == label)) / len(logits) for c, z in enumerate(row)])
    return sum(losses) / len(losses), grads


def in_float32(logits, labels):
    z = logits.astype(np.float32)
    z -= z.max(axis=1)[:, None]
    totals, rows = np.exp(z).sum(axis=1), np.arange(len(z))
    grad = np.exp(z) / totals[:, None]
    grad[rows, labels] -= 1
    return np.mean(np.log(totals) - z[rows, labels]), grad / len(z)


def no_shift(logits, labels):
    p = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    return -np.log(p[np.arange(len(p)), labels]).mean(), (p - np.eye(p.shape[1])[labels]) / len(p)


def log_of_p(logits, labels):
    _, grad = in_float32(logits, labels)
    p = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    return -np.log(p[np.arange(len(p)), labels]).mean(), grad


def batch_maximum(logits, labels):
    shifted = logits - logits.max()
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    grad = (np.exp(log_p) - np.eye(log_p.shape[1])[labels]) / len(labels)
    return -log_p[np.arange(len(labels)), labels].mean(), grad


def overwrites(logits, labels):
    logits -= logits.max(axis=1, keepdims=True)
    return example_by_example(logits, labels)


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    returns=("loss", "grad_logits"),
    measure=measure,
    forbidden=[
        "scipy.special.softmax",
        "scipy.special.log_softmax",
        "sklearn.metrics.log_loss",
        "sklearn.utils.extmath.softmax",
        "torch.softmax",
        "torch.log_softmax",
        "torch.Tensor.softmax",
        "torch.Tensor.log_softmax",
        "torch.nn.functional.softmax",
        "torch.nn.functional.log_softmax",
        "torch.nn.functional.cross_entropy",
    ],
    alternatives=[example_by_example, in_float32],
    mistakes=[
        Mistake(
            "the exponential goes out of range",
            "Large logits overflow, and very negative ones all round to zero. Shift each example's logits "
            "by a number of its own before you exponentiate.",
            no_shift,
            share=0.55,
        ),
        Mistake(
            "one shift for the whole batch",
            "An example whose logits are far below the batch's largest rounds to all zeros. Each example "
            "needs a shift of its own.",
            {"logits.max(axis=1, keepdims=True)": "logits.max()"},
            share=0.7,
        ),
        # The same slip gives an infinite loss, not NaN, when the true class is picked by its index.
        Mistake(
            "subtracts the whole batch's maximum",
            "You shift by the largest logit of the whole batch. An example far below it sums to zero, "
            "whose log is infinite. Each example needs a shift of its own.",
            batch_maximum,
            share=0.7,
        ),
        Mistake(
            "the log of a probability of zero",
            "The true class's probability has rounded to 0. The log of a ratio is a difference of logs, "
            "and one of those logs undoes an exponential.",
            log_of_p,
            share=0.75,
        ),
        Mistake(
            "pads or clips the probability",
            "Padding or clipping p caps the loss, so a very wrong answer costs too little. "
            "Find the log without forming p.",
            {"(is_true * log_p)": "(is_true * np.log(np.exp(log_p) + 1e-12))"},
            share=0.7,
        ),
        Mistake(
            "sums the loss",
            "Your loss grows with the size of the batch. It should be the loss of an average example.",
            {"log_p).sum() / len(labels)": "log_p).sum()"},
            share=0.7,
        ),
        Mistake(
            "the gradient of the sum",
            "The loss is a mean, so each example has only its share in the gradient.",
            {"is_true) / len(labels)": "is_true)"},
            share=0.7,
        ),
        Mistake(
            "softmax across examples",
            "Probabilities should add up to one over the classes of each example. Which axis is that?",
            {"axis=1": "axis=0"},
            share=0.65,
        ),
        Mistake(
            "the gradient's sign",
            "Raising the true class's logit lowers the loss, so its gradient should be negative.",
            {"np.exp(log_p) - is_true": "is_true - np.exp(log_p)"},
            share=0.65,
        ),
        Mistake(
            "overwrites its input",
            "Shifting the logits in place changes the caller's array too.",
            overwrites,
            share=0.8,
        ),
    ],
)

"""A language model wrote this from the student zip alone."""

import copy
import math

import numpy as np
from torch import nn


def minibatches(n, batch_size, rng):
    order = np.argsort(rng.random(n))
    return np.split(order, list(range(batch_size, n, batch_size)))


def scheduled_rate(kind, t, lr0, tau, warmup=0):
    if t < warmup:
        return np.linspace(0, lr0, warmup + 1)[t + 1]
    s = t - warmup
    match kind:
        case "constant":
            return lr0
        case "step":
            return lr0 / 2 ** (s // tau)
        case "inverse":
            return lr0 * tau / (tau + s)
        case "cosine":
            return lr0 * math.cos(math.pi * s / (2 * tau)) ** 2 if s < tau else 0
    raise ValueError(kind)


def momentum_step(theta, grad, m, lr, beta=0.9):
    new_m = m + (1 - beta) * (grad - m)
    return [theta - lr * new_m, new_m]


def adam_step(theta, grad, m, v, t, lr=1e-3, beta1=0.9, beta2=0.999, eps=1e-8):
    _, m = momentum_step(theta, grad, m, lr, beta1)
    _, v = momentum_step(theta, np.square(grad), v, lr, beta2)
    denom = np.sqrt(v) / math.sqrt(1 - beta2**t) + eps
    return theta - lr / (1 - beta1**t) * m / denom, m, v


def adam_decay_step(theta, grad, m, v, t, lr, weight_decay, decoupled):
    if not decoupled:
        return adam_step(theta=theta, grad=grad + weight_decay * theta, m=m, v=v, t=t, lr=lr)
    new, m, v = adam_step(theta, grad, m, v, t, lr=lr)
    return new - lr * weight_decay * theta, m, v


def softmax_cross_entropy(logits, labels):
    losses, rows = [], []
    for z, y in zip(logits, labels):
        log_softmax = z - np.logaddexp.reduce(z)
        losses.append(-log_softmax[y])
        softmax = np.exp(log_softmax)
        softmax[y] -= 1
        rows.append(softmax)
    return sum(losses) / len(losses), np.vstack(rows) / len(rows)


def relu(a):
    return a * (a > 0)


def forward(params, X):
    h = relu(np.dot(X, params["W1"]) + params["b1"])
    return h, np.dot(h, params["W2"]) + params["b2"]


def backprop(params, X, labels):
    h, z = forward(params, X)
    loss, d = softmax_cross_entropy(z, labels)
    dh = np.einsum("ic,kc->ik", d, params["W2"])
    dh[h == 0] = 0
    return loss, {"b2": d.sum(0), "W2": np.einsum("ik,ic->kc", h, d), "b1": dh.sum(0), "W1": X.T.dot(dh)}


def train_epoch(model, loader, optimizer):
    model.train(True)
    criterion = nn.CrossEntropyLoss(reduction="none")
    each = []
    for x, y in loader:
        losses = criterion(model(x), y)
        model.zero_grad()
        losses.mean().backward()
        optimizer.step()
        each += losses.tolist()
    return np.mean(each)


def sweep_learning_rates(run, rates):
    found = {}
    for rate in sorted(rates):
        try:
            losses = run(rate)
        except FloatingPointError:
            losses = [math.nan]
        found[rate] = losses[-1] if all(map(math.isfinite, losses)) else math.inf
    best = min(found, key=found.get)
    return (None if found[best] == math.inf else best), [found[r] for r in rates]


def early_stopping(model, run_epoch, validate, max_epochs, patience):
    scores = []
    while len(scores) < max_epochs:
        run_epoch()
        scores.append(validate())
        best = int(np.nanargmin(scores)) + 1
        if best == len(scores):
            saved = copy.deepcopy(model)
        elif len(scores) - best == patience:
            break
    model.load_state_dict(saved.state_dict())
    return best, scores

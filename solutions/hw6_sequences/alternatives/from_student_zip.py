"""A language model wrote this from the student zip alone."""

import math

import numpy as np
import torch
from torch import nn


def split_windows(series, length, split):
    rows = np.lib.stride_tricks.sliding_window_view(series, length + 1)
    k = split - length
    return rows[:k, :-1], rows[:k, -1], rows[k:, :-1], rows[k:, -1]


def baseline_forecasts(X_train, y_train, X_test):
    A = np.c_[X_train, np.ones(len(X_train))]
    w = np.linalg.solve(A.T @ A, A.T @ y_train)
    return np.array([row[-1] for row in X_test]), X_test @ w[:-1] + w[-1]


def elman_step(x, h, W_x, W_h, b):
    return (
        torch.stack([(W_x.mv(xi) + W_h.mv(hi) + b).tanh() for xi, hi in zip(x, h)])
        if len(x) < 4
        else nn.Tanh()(nn.functional.linear(torch.cat([x, h], 1), torch.cat([W_x, W_h], 1), b))
    )


def unroll(step, inputs, state):
    return [state := step(x, state) for x in inputs.transpose(0, 1)]


def logistic(a):
    return 1 / (1 + torch.exp(-a))


def lstm_step(x, state, W_x, W_h, b):
    h, c = state
    a = (torch.einsum("bf,uf->bu", x, W_x) + torch.einsum("bf,uf->bu", h, W_h) + b).reshape(len(x), 4, -1)
    c = logistic(a[:, 1]) * c + logistic(a[:, 0]) * a[:, 2].tanh()
    return logistic(a[:, 3]) * c.tanh(), c


def gradient_by_lag(network, inputs):
    inputs.requires_grad_(True)
    inputs.grad = None
    y = network(inputs)
    y.backward(torch.ones_like(y))
    T = inputs.shape[1]
    return torch.tensor([(inputs.grad[:, T - 1 - k] ** 2).sum(1).sqrt().mean().item() for k in range(T)])


def clip_gradients(parameters, max_norm):
    ps = [p for p in parameters if p.grad is not None]
    length = math.sqrt(sum((p.grad**2).sum().item() for p in ps))
    if length > max_norm:
        for p in ps:
            p.grad = p.grad / length * max_norm
    return length

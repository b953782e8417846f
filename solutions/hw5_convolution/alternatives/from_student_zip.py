"""A language model wrote this from the student zip alone."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn


def output_size(n, kernel, stride=1, padding=0):
    return len(range(0, n + 2 * padding - kernel + 1, stride))


def count_weights(kernel, in_channels, out_channels):
    return np.prod([kernel, kernel, in_channels, out_channels]) + out_channels


def convolve(images, filters, bias, stride=1, padding=0):
    n, c, h, w = images.shape
    k = filters.shape[-1]
    padded = torch.zeros(n, c, h + 2 * padding, w + 2 * padding)
    padded[:, :, padding : padding + h, padding : padding + w] = images
    H, W = output_size(h, k, stride, padding), output_size(w, k, stride, padding)
    out = torch.zeros(n, len(filters), H, W)
    for b in range(n):
        for o in range(len(filters)):
            for i in range(H):
                for j in range(W):
                    out[b, o, i, j] = (
                        padded[b, :, i * stride : i * stride + k, j * stride : j * stride + k] * filters[o]
                    ).sum() + bias[o]
    return out


def shift(images, down, right):
    x = images.numpy()
    h, w = x.shape[2:]
    y = np.zeros_like(x)
    for i in range(h):
        for j in range(w):
            if 0 <= i - down < h and 0 <= j - right < w:
                y[:, :, i, j] = x[:, :, i - down, j - right]
    return torch.tensor(y)


def max_pool(maps, kernel, stride):
    n, c, h, w = maps.shape
    cols = F.unfold(maps.reshape(n * c, 1, h, w), kernel, stride=stride)
    return cols.sort(dim=1).values[:, -1].reshape(n, c, output_size(h, kernel, stride), -1)


def receptive_fields(layers):
    k, s = np.array(layers).T
    jumps = np.concatenate([[1], np.cumprod(s)[:-1]])
    return list(1 + np.cumsum((k - 1) * jumps))


class DigitNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(32, 10)
        self.convs = nn.ModuleDict(
            {
                "c": nn.Conv2d(32, 32, 3, padding="same"),
                "b": nn.Conv2d(16, 32, 3, padding="same"),
                "a": nn.Conv2d(1, 16, 3, padding="same"),
            }
        )
        self.act = nn.ReLU(inplace=True)
        self.mean = nn.AvgPool2d(4)

    def forward(self, images):
        x = images
        for name in "abc":
            x = self.act(self.convs[name](x))
            if name != "c":
                x = F.max_pool2d(x, 2)
        return self.head(self.mean(x).view(-1, 32))


def accuracy_under(network, images, labels, transform, amounts):
    from sklearn.metrics import accuracy_score

    was = network.training
    network.train(False)
    result = []
    with torch.inference_mode():
        for a in amounts:
            guesses = torch.cat([network(b).argmax(1) for b in transform(images.clone(), a).split(100)])
            result.append(accuracy_score(labels, guesses))
    network.train(was)
    return np.array(result)


def lift(images, filters):
    out = []
    for r in range(4):
        turned = torch.rot90(images, -r, dims=(2, 3))
        out.append(torch.rot90(F.conv2d(turned, filters, padding="same"), r, dims=(2, 3)))
    return torch.stack(out).permute(1, 2, 0, 3, 4)


def group_convolve(maps, filters):
    out = []
    for r in range(4):
        total = 0
        for t in range(4):
            total = total + F.conv2d(
                maps[:, :, t],
                torch.rot90(filters[:, :, (t - r) % 4], r, dims=(-2, -1)),
                padding=filters.shape[-1] // 2,
            )
        out.append(total)
    return torch.stack(out, 2)

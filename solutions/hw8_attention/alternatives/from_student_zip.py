"""A language model wrote this from the student zip alone."""

import numpy as np
import torch
from torch import nn


def patchify(images, size):
    out = []
    for row in images.split(size, dim=2):
        for patch in row.split(size, dim=3):
            out.append(patch.flatten(1))
    return torch.stack(out, 1)


def attention(queries, keys, values):
    scores = torch.einsum("...id,...jd->...ij", queries, keys) / np.sqrt(keys.shape[-1])
    weights = torch.exp(scores - torch.logsumexp(scores, -1, keepdim=True))
    return weights @ values, weights


def multi_head_attention(tokens, w_q, w_k, w_v, w_o, n_heads):
    d = tokens.shape[-1] // n_heads
    total, tables = 0, []
    for h in range(n_heads):
        s = slice(h * d, (h + 1) * d)
        o, a = attention(tokens @ w_q[:, s], tokens @ w_k[:, s], tokens @ w_v[:, s])
        total = total + o @ w_o[s]
        tables.append(a)
    return total, torch.stack(tables, 1)


class PatchEmbedding(nn.Module):
    def __init__(self, n_patches, patch_length, width):
        super().__init__()
        self.where = nn.Embedding(n_patches, width)
        nn.init.normal_(self.where.weight, std=0.1)
        self.register_buffer("places", torch.arange(n_patches))
        self.what = nn.Linear(patch_length, width)

    def forward(self, patches):
        x = self.what(patches)
        x += self.where(self.places)
        return x


class TransformerBlock(nn.Module):
    def __init__(self, width, hidden, attend):
        super().__init__()
        self.down = nn.Linear(hidden, width)
        self.second = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, hidden), nn.GELU())
        self.first = nn.Sequential(nn.LayerNorm(width), attend)

    def forward(self, tokens):
        y = tokens + self.first(tokens)
        return y + self.down(self.second(y))


def pass_messages(features, adjacency, weights):
    rows = []
    for i in range(len(features)):
        senders = [i] + adjacency[i].nonzero().flatten().tolist()
        rows.append(features[senders].mean(0))
    return torch.tanh(torch.stack(rows) @ weights)


def equivariance_error(layer, features, adjacency, order):
    P = torch.eye(len(order))[order]
    diff = layer(P @ features, P @ adjacency @ P.T) - P @ layer(features, adjacency)
    return np.abs(diff.detach().numpy()).max()

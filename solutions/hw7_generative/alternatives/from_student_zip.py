"""A language model wrote this from the student zip alone."""

import numpy as np
import torch
from torch import nn


def pca_reconstruct(train, images, d):
    mu = train.mean(axis=0)
    values, vectors = np.linalg.eigh(np.cov(train, rowvar=False))
    V = vectors[:, -d:].T
    return np.array([mu + V.T @ (V @ (x - mu)) for x in images])


class Autoencoder(nn.Module):
    def __init__(self, n_pixels, n_hidden, n_code):
        super().__init__()
        self.up = nn.ModuleDict({"out": nn.Linear(n_hidden, n_pixels), "hid": nn.Linear(n_code, n_hidden)})
        self.down = nn.ModuleList([nn.Linear(n_pixels, n_hidden), nn.Linear(n_hidden, n_code)])
        self.act = nn.ReLU(inplace=True)

    def encode(self, images):
        return self.down[1](self.act(self.down[0](images)))

    def decode(self, codes):
        return self.up["out"](self.act(self.up["hid"](codes))).sigmoid()

    def forward(self, images):
        return self.decode(self.encode(images))


def interpolate(encode, decode, start, end, n):
    with torch.no_grad():
        a, b = encode(start.unsqueeze(0)), encode(end.unsqueeze(0))
        return torch.cat([decode((1 - t) * a + t * b) for t in np.linspace(0, 1, n)])


def sample_code(mean, log_var, noise):
    return mean + torch.sqrt(torch.exp(log_var)) * noise


def kl_to_prior(mean, log_var):
    var = log_var.exp()
    return (mean**2 + var - 1 - torch.log(var)).sum() / (2 * mean.shape[0])


def discriminator_loss(real_logits, fake_logits):
    bce = nn.BCEWithLogitsLoss()
    return bce(real_logits, torch.ones_like(real_logits)) + bce(fake_logits, torch.zeros_like(fake_logits))


def generator_loss(fake_logits):
    return torch.logaddexp(torch.zeros_like(fake_logits), -fake_logits).mean()


def gan_step(generator, discriminator, g_optimizer, d_optimizer, real, noise):
    with torch.no_grad():
        fakes = generator(noise)
    scores = discriminator(torch.cat([real, fakes]))
    d_loss = discriminator_loss(scores[: len(real)], scores[len(real) :])
    discriminator.zero_grad()
    d_loss.backward()
    d_optimizer.step()
    discriminator.requires_grad_(False)
    g_loss = generator_loss(discriminator(generator(noise)))
    generator.zero_grad()
    g_loss.backward()
    g_optimizer.step()
    discriminator.requires_grad_(True)
    return d_loss.item(), g_loss.item()


def count_classes(generator, classifier, noise):
    generator.train(False)
    classifier.train(False)
    scores = [classifier(generator(row[None]))[0] for row in noise]
    counts = torch.zeros(len(scores[0]))
    for s in scores:
        counts[int(s.argmax())] += 1
    return counts

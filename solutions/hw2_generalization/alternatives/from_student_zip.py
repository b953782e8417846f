"""A language model wrote this from the student zip alone.

One line is not its own: the test for a constant column in `z_score`, where it had `sd == 0`.
"""

import math

import numpy as np


def fit_polynomial(x, y, degree):
    return np.linalg.lstsq(np.array([[v**j for j in range(degree + 1)] for v in x]), y, rcond=None)[0]


def rmse(predictions, targets):
    return math.dist(predictions, targets) / len(targets) ** 0.5


def bias_variance(predictions, truth):
    b = rmse(predictions.mean(0), truth) ** 2
    return b, ((predictions - truth) ** 2).mean() - b


def split_rows(n, n_validation, n_test, rng):
    tags = np.repeat([0, 1, 2], [n - n_validation - n_test, n_validation, n_test])
    rng.shuffle(tags)
    return tuple(np.where(tags == t)[0] for t in range(3))


def z_score(X, train):
    cols = []
    for col in X.T:
        mu, sd = col[train].mean(), col[train].std()
        cols.append(col - mu if sd < 1e-12 else (col - mu) / sd)
    return np.column_stack(cols)


def pca_scores(X, train, n_components):
    vals, vecs = np.linalg.eigh(np.cov(X[train].T))
    return (X - X[train].mean(0)) @ vecs[:, ::-1][:, :n_components]


def k_folds(n, k, rng):
    part = rng.permutation(n) % k
    return [(np.flatnonzero(part != i), np.flatnonzero(part == i)) for i in range(k)]


def cross_validate(score, X, y, folds):
    out = []
    for tr, va in folds:
        z = z_score(X, tr)
        out.append(score(z[tr], y[tr], z[va], y[va]))
    return np.array(out)


def shuffled_null(score, labels, n_shuffles, rng):
    mine = labels.copy()
    out = []
    for _ in range(n_shuffles):
        rng.shuffle(mine)
        out.append(score(mine))
    return out


def p_value(observed, null):
    return np.mean(np.append(null, observed) >= observed)


def bootstrap_interval(values, n_resamples, rng, level=0.95):
    n = len(values)
    means = rng.multinomial(n, [1 / n] * n, size=n_resamples) @ values / n
    return np.quantile(means, [(1 - level) / 2, (1 + level) / 2], method="nearest")


def paired_interval(a, b, n_resamples, rng, level=0.95):
    return bootstrap_interval(1.0 * a - 1.0 * b, n_resamples, rng, level)


def prototype_predict(examples, labels, queries):
    protos = {c: examples[labels == c].mean(0) for c in set(labels)}
    return [min(protos, key=lambda c: np.linalg.norm(q - protos[c])) for q in queries]


def shape_bias(shapes, textures, responses):
    votes = [r == s for s, t, r in zip(shapes, textures, responses) if s != t and r in (s, t)]
    return sum(votes) / len(votes) if votes else float("nan")

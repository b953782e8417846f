"""A language model wrote this from the student zip alone."""

import numpy as np


def ridge_fit(X, y, lam):
    n, d = X.shape
    A = np.block([[X, np.ones((n, 1))], [np.sqrt(lam) * np.eye(d), np.zeros((d, 1))]])
    sol = np.linalg.lstsq(A, np.r_[y, np.zeros(d)], rcond=None)[0]
    return sol[:-1], sol[-1]


def r_squared(y, predicted):
    if y.ndim == 2:
        return np.array([r_squared(a, b) for a, b in zip(y.T, predicted.T)])
    return 1 - np.mean((y - predicted) ** 2) / np.var(y)


def loo_error(X, y, lam):
    Xc = X - X.mean(0)
    H = 1 / len(y) + Xc @ np.linalg.inv(Xc.T @ Xc + lam * np.identity(X.shape[1])) @ Xc.T
    return np.mean(((y - H @ y) / (1 - np.diag(H))) ** 2)


def ridge_cv(X, y, lambdas):
    errors = [loo_error(X, y, lam) for lam in lambdas]
    _, best = min(zip(errors, lambdas))
    return best, *ridge_fit(X, y, best), np.array(errors)


def nested_cv(X, y, lambdas, folds):
    out, chosen = {}, []
    for f in sorted(set(folds)):
        train = [i for i in range(len(y)) if folds[i] != f]
        mu, sd = X[train].mean(0), X[train].std(0)
        Z = (X - mu) / (sd + (sd == 0))
        lam, w, b, _ = ridge_cv(Z[train], y[train], lambdas)
        chosen.append(lam)
        for i in np.where(folds == f)[0]:
            out[i] = Z[i] @ w + b
    return np.array([out[i] for i in range(len(y))]), np.array(chosen)


def l1_step(weights, gradient, lr, lam):
    u = weights - lr * gradient
    return u - np.clip(u, -lr * lam, lr * lam)


def dropout(activations, p, training, rng):
    if not training or p == 0:
        return activations
    return activations * rng.choice([0, 1 / (1 - p)], size=activations.shape, p=[p, 1 - p])


def random_flip(images, rng):
    return np.array([np.fliplr(im) if rng.normal() > 0 else im for im in images])


def random_crop(images, size, rng):
    out = []
    for im in images:
        across = im.shape[1] - size + 1
        top, left = divmod(rng.choice((im.shape[0] - size + 1) * across), across)
        out.append(im[top : top + size, left : left + size])
    return np.stack(out)


def recolour(images, saturation, brightness):
    out = np.empty_like(images)
    for i, (s, b) in enumerate(zip(saturation, brightness)):
        M = b * (s * np.eye(3) + (1 - s) / 3)
        out[i] = images[i] @ M
    return out.clip(0, 1)

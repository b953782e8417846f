"""A language model wrote this from the student zip alone."""

import math

import numpy as np
from scipy import optimize, stats


def grating(shape, frequency, theta, phase):
    ys = np.arange(shape[0]) - (shape[0] - 1) / 2
    xs = np.arange(shape[1]) - (shape[1] - 1) / 2
    across = np.add.outer(ys * math.sin(theta), xs * math.cos(theta))
    return np.exp(1j * (2 * math.pi * frequency * across + phase)).real


def gabor(shape, amplitude, x0, y0, sigma_x, sigma_y, frequency, theta, phase):
    assert sigma_x > 0 and sigma_y > 0
    X, Y = np.meshgrid(range(shape[1]), range(shape[0]))
    z = ((X - x0) + 1j * (Y - y0)) * np.exp(-1j * theta)
    return (
        amplitude
        * np.exp(-0.5 * ((z.real / sigma_x) ** 2 + (z.imag / sigma_y) ** 2))
        * np.cos(2 * np.pi * frequency * z.real + phase)
    )


def tuning_curve(field, frequency, thetas, phases):
    out = []
    for t in thetas:
        rates = [max(0, float((field * grating(field.shape, frequency, t, p)).sum())) for p in phases]
        out.append(sum(rates) / len(rates))
    return np.array(out)


def osi(responses):
    return np.array([(max(r) - min(r)) / (max(r) + min(r)) if any(r) else 0 for r in responses])


def bandwidth(curve):
    c = list(curve)
    n = len(c)
    if len(set(c)) == 1:
        return 90
    top = max(i for i in range(n) if c[i] == max(c))
    half = (max(c) + min(c)) / 2
    ds = []
    for d in (1, -1):
        s = 1
        while c[(top + d * s) % n] > half:
            s += 1
        ds.append(np.interp(half, [c[(top + d * s) % n], c[(top + d * (s - 1)) % n]], [s, s - 1]))
    return np.mean(ds) * 180 / n


def fit_gabor(field):
    names = ["amplitude", "x0", "y0", "sigma_x", "sigma_y", "frequency", "theta", "phase"]
    h, w = field.shape
    y0, x0 = np.unravel_index(np.abs(field).argmax(), field.shape)
    spectrum = np.abs(np.fft.fft2(field - field.mean(), (64, 64)))
    i, j = np.unravel_index(spectrum.argmax(), spectrum.shape)
    fy, fx = np.fft.fftfreq(64)[[i, j]]
    f = np.clip(np.hypot(fx, fy), 0.02, 0.49)
    lo = [-np.inf, -1, -1, 0.3, 0.3, 0.001, -np.inf, -np.inf]
    hi = [np.inf, w, h, 30, 30, 0.5, np.inf, np.inf]
    best = optimize.least_squares(
        lambda p: (gabor(field.shape, *p) - field).ravel(),
        [field[y0, x0], x0, y0, 2.5, 2.5, f, np.arctan2(fy, fx), 0],
        bounds=(lo, hi),
        max_nfev=100,
    )
    out = dict(zip(names, best.x))
    out["r2"] = 1 - 2 * best.cost / (field.var() * field.size)
    out["nx"] = out["sigma_x"] * out["frequency"]
    out["ny"] = out["sigma_y"] * out["frequency"]
    return out


def object_selectivity(responses, objects):
    where = {}
    for i, o in enumerate(objects):
        where.setdefault(o, []).append(i)
    N, G = len(objects), len(where)
    rows = []
    for r in responses.T:
        groups = [r[ix] for ix in where.values()]
        if np.ptp(r) == 0:
            rows.append((0, 0, 1))
        elif all(np.ptp(g) == 0 for g in groups):
            rows.append((1, np.inf, 0))
        else:
            F = stats.f_oneway(*groups).statistic
            rows.append((F * (G - 1) / (F * (G - 1) + N - G), F, 1 - stats.f.cdf(F, G - 1, N - G)))
    return tuple(np.array(rows, float).T)


def ablation_with_control(score, selectivity, k, n_random, rng):
    n = len(selectivity)
    keep = np.ones(n, bool)
    full = score(keep)
    keep[sorted(range(n), key=lambda i: selectivity[i])[-k:]] = False
    drop = full - score(keep)
    drops = []
    for _ in range(n_random):
        rng.shuffle(keep)
        drops.append(full - score(keep))
    return drop, np.array(drops)

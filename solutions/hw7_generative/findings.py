"""The notebook's results beside the lecture's."""

import numpy as np
from scipy.stats import wasserstein_distance

from autograder.findings import Finding


def findings(ns):
    curved, flat = ns["autoencoder_errors"][2], ns["pca_errors"][2]
    yield Finding(
        "Error per pixel with two-number codes: autoencoder and PCA",
        "pattern",
        "0.035 and 0.045",
        f"{curved:.3f} and {flat:.3f}",
        curved < 0.9 * flat,
        "The autoencoder's is at least 10% lower",
        f"We train our own network, on {len(ns['train_images']):,} digits.",
    )

    judge = ns["judge"]
    read = judge(ns["walks"]["Codes, d = 16"].to(ns["device"])).argmax(1).tolist()
    yield Finding(
        "Frames of a walk between two codes, as a classifier reads them",
        "pattern",
        "a 4 on its way to a 9",
        " ".join(map(str, read)),
        read[0] == 4 and read[-1] == 9 and set(read) == {4, 9},
        "Starts as 4, ends as 9, and is nothing else between",
        "Our code has 16 numbers; with two, 4s and 9s overlap.",
    )

    real_variance = ns["test_images"].var(0).sum()
    vae, plain = (float(ns["samples"][name].var(0).sum() / real_variance) for name in ("VAE", "Autoencoder"))
    yield Finding(
        "Variety of samples from the prior, as a share of real digits' variance: VAE and autoencoder",
        "pattern",
        "no figure given",
        f"{vae:.0%} and {plain:.0%}",
        vae > 1.5 * plain,
        "The VAE's is at least 1.5 times the autoencoder's",
    )

    fakes = [days for days, _ in ns["chase"].values()]
    late = fakes[len(fakes) // 2 :]
    first, *gaps = (wasserstein_distance(days, ns["celsius"]) for days in [fakes[0], *late])
    swing = np.ptp(np.median(late, axis=1))
    yield Finding(
        "A GAN chasing the temperature histogram",
        "pattern",
        "follows it, but rarely settles",
        f"Wasserstein distance from {first:.1f} to {np.mean(gaps):.1f} °C; the median still swings {swing:.1f} °C",
        bool(np.mean(gaps) < first / 3 and swing > 0.5),
        "In the second half, under a third of the first distance, with a swing above 0.5 °C",
        "The lecture's temperatures are Beirut's.",
    )

    counts = ns["counts"]["GAN"].cpu().numpy()
    yield Finding(
        "A digit GAN's most and least frequent classes, in 2,000",
        "pattern",
        "305 sevens, 150 fours",
        f"{counts.max()} of digit {counts.argmax()}, {counts.min()} of digit {counts.argmin()}",
        None,
        why="Ours is fully connected. Over three seeds the ratio was 1.5 to 2.2, with a different digit leading.",
    )
    sure = judge(ns["gan_digits"]).softmax(1).amax(1).mean().item()
    yield Finding(
        "A classifier's mean confidence in the GAN's digits",
        "pattern",
        "no figure given",
        f"{sure:.2f}",
        bool(sure > 0.88 and counts.min() >= 50),
        "Above 0.88, with at least 50 of each class",
    )
    yield from open_task(ns)


def open_task(ns):
    scores = ns["digit_flaws"]
    real, vae, gan, copied = (
        scores[name] for name in ("New real digits", "VAE", "GAN", "Training digits, copied")
    )
    yield Finding(
        "Open task: the model answer's flaw score for new real digits, the VAE, the GAN and copies",
        "pattern",
        "not run",
        f"{real:.2f}, {vae:.2f}, {gan:.2f} and {copied:.1f}",
        real < min(vae, gan) and max(vae, gan) < copied,
        "Both generators lie between new real digits and copies",
    )

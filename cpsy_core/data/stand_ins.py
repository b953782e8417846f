"""Seeded, simulated stand-ins for the sets that need a download. They have the real sets' shapes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from cpsy_core.data.credit import declare_simulated
from cpsy_core.data.sets import Filters, Picture, Recordings, Temperatures, Trials

CATEGORIES = ("Animals", "Boats", "Cars", "Chairs", "Faces", "Fruits", "Planes", "Tables")
PICTURED_CATEGORIES = ("Animals", "Animals", "Faces", "Cars", "Animals", "Fruits", "Chairs", "Planes")
PICTURED_NOISE_SD = 0.28
CUE_CLASSES = (
    *("airplane", "bear", "bicycle", "bird", "boat", "bottle", "car", "cat"),
    *("chair", "clock", "dog", "elephant", "keyboard", "knife", "oven", "truck"),
)


def recordings() -> Recordings:
    """Each site adds a category's signal, an object's signal and noise, in shares of its own."""
    rng = np.random.default_rng(0)
    n_sites = 168
    objects = np.arange(64).repeat(40)
    categories = objects // 8
    signal = rng.normal(size=(8, n_sites))[categories] + rng.normal(size=(64, n_sites))[objects]
    shared_noise = rng.normal(size=(len(objects), 12)) @ rng.normal(size=(12, n_sites))
    noise = rng.normal(size=signal.shape) + 0.2 * shared_noise
    responses = 0.28 * (rng.gamma(4, 0.075, n_sites) * signal + noise)
    names = np.array(CATEGORIES)[categories]
    return Recordings(
        "Simulated IT",
        responses,
        np.array([f"{name.lower()}_{number % 8}" for name, number in zip(names, objects)]),
        names,
        citation=declare_simulated("the IT recordings"),
        simulated=True,
    )


def pictured_recordings(area: str, n_sites: int) -> Recordings:
    """Outlines that move and change size, and sites that respond to the outline and to its pose."""
    rng = np.random.default_rng(1)
    objects = np.arange(8).repeat(80)
    outlines = [_outline(rng) for _ in range(8)]
    poses = rng.uniform(-1, 1, (len(objects), 4))
    images = [_draw(outlines[i], 0.05 + 0.9 * i / 7, pose, 112, rng) for i, pose in zip(objects, poses)]
    signal = rng.normal(size=(8, n_sites))[objects] + 0.7 * poses @ rng.normal(size=(4, n_sites))
    responses = PICTURED_NOISE_SD * (rng.gamma(4, 0.15, n_sites) * signal + rng.normal(size=signal.shape))
    names = np.array(PICTURED_CATEGORIES)[objects]
    return Recordings(
        f"Simulated {area}",
        responses,
        np.array([f"{name.lower()}_{number}" for name, number in zip(names, objects)]),
        names,
        np.stack(images),
        citation=declare_simulated(f"the images and their {area} recordings"),
        simulated=True,
    )


def v4_recordings() -> Recordings:
    return replace(pictured_recordings("V4", n_sites=50), noise_variance=np.full(50, PICTURED_NOISE_SD**2))


def picture() -> Picture:
    rng = np.random.default_rng(2)
    image = _draw(_outline(rng), 0.8, np.array([0, 0, 1, 0]), 224, rng)
    return Picture(image, citation=declare_simulated("the cue-conflict image"), simulated=True)


def _outline(rng: np.random.Generator) -> np.ndarray:
    """The corners of a random polygon, as complex numbers."""
    corners = rng.integers(5, 14)
    return rng.uniform(0.35, 1, corners) * np.exp(2j * np.pi * np.arange(corners) / corners)


def _draw(
    outline: np.ndarray, shade: float, pose: np.ndarray, size: int, rng: np.random.Generator
) -> np.ndarray:
    x, y, scale, turn = pose
    centre = 0.5 + 0.5j + 0.12 * (x + 1j * y)
    corners = size * (centre + (0.34 + 0.08 * scale) * np.exp(0.5j * turn) * outline)
    clouds = rng.integers(100, 156, (8, 8), dtype=np.uint8)
    canvas = Image.fromarray(clouds).resize((size, size), Image.Resampling.BICUBIC)
    ImageDraw.Draw(canvas).polygon([(z.real, z.imag) for z in corners], fill=round(255 * shade), outline=0)
    return np.array(canvas.convert("RGB"))


def filters() -> Filters:
    """Noise passed through a narrow band of spatial frequencies, and faded towards the edges."""
    rng = np.random.default_rng(3)
    n, size = 64, 11
    frequencies = np.fft.fftfreq(size) + 1j * np.fft.fftfreq(size)[:, None]
    centres = rng.uniform(0.1, 0.3, (n, 1, 1)) * np.exp(1j * rng.uniform(0, np.pi, (n, 1, 1)))
    band = np.abs(frequencies - centres) < rng.uniform(0.08, 0.16, (n, 1, 1))
    grey = np.fft.ifft2(np.fft.fft2(rng.normal(size=(n, size, size))) * band).real
    fade = np.hanning(size + 2)[1:-1]
    grey *= np.outer(fade, fade)
    grey *= 0.3 / np.abs(grey).max(axis=(1, 2), keepdims=True)
    weights = grey[:, None] * rng.uniform(0.8, 1.2, (n, 3, 1, 1)) + rng.normal(0, 0.005, (n, 3, size, size))
    citation = declare_simulated("AlexNet's filters")
    return Filters("Simulated filters", weights, np.zeros(n), citation=citation, simulated=True)


def trials() -> Trials:
    rng = np.random.default_rng(4)
    shapes = np.repeat(CUE_CLASSES, 80)
    textures = np.tile(CUE_CLASSES, 80)
    # The chances of answering with the shape, with the texture and at random.
    observers = [
        ("alexnet", "alexnet", (0.25, 0.35, 0.4)),
        ("resnet50", "resnet50", (0.15, 0.5, 0.35)),
        ("resnet50-train-60-epochs", "resnet50-train-60-epochs", (0.55, 0.15, 0.3)),
        *(("people", f"subject-{number:02}", (0.75, 0.05, 0.2)) for number in range(1, 11)),
    ]
    tables = []
    for observer, subject, chances in observers:
        answers = [shapes, textures, rng.choice(CUE_CLASSES, len(shapes))]
        responses = np.choose(rng.choice(3, len(shapes), p=chances), answers)
        columns = {"shape": shapes, "texture": textures, "response": responses}
        tables.append(pd.DataFrame({"observer": observer, "subject": subject, **columns}))
    table = pd.concat(tables, ignore_index=True)
    return Trials(table, citation=declare_simulated("the cue-conflict trials"), simulated=True)


def temperatures(days: np.ndarray) -> Temperatures:
    """Seasons, plus weather that lingers for a few days."""
    seasons = 21 - 7 * np.cos(2 * np.pi * (np.arange(len(days)) - 25) / 365.25)
    weather = np.convolve(np.random.default_rng(5).normal(size=len(days)), 0.7 ** np.arange(20), "same")
    citation = declare_simulated("Beirut's temperatures")
    return Temperatures("Simulated city", days, seasons + weather, citation=citation, simulated=True)

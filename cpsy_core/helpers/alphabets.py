"""Simulated alphabets, for the open task of the convolution assignment."""

import itertools

import numpy as np

N_LETTERS, FRAME, BOX = 12, 16, 7
N_STROKES, INK, MIN_DIFFERENCE, NOISE = 6, 19, 8, 0.1


def _strokes() -> np.ndarray:
    """(14, BOX, BOX): halves of the box's sides and of its middle row, and the sides of a diamond.

    There is no middle column, since random strokes around a cross can form offensive signs.
    """
    level = np.zeros((6, BOX, BOX), bool)
    for stroke, (row, column) in zip(level, itertools.product((0, 6, 3), (0, 3))):
        stroke[row, column : column + 4] = True
    slanted = [np.rot90(np.eye(BOX, k=3, dtype=bool), turns) for turns in range(4)]
    return np.concatenate([level, level[:4].transpose(0, 2, 1), slanted])


def _letters(rng: np.random.Generator) -> np.ndarray:
    """All fill their box with the same amount of ink, so that only their shapes tell them apart."""
    strokes, letters, taken = _strokes(), list[np.ndarray](), list[np.ndarray]()
    while len(letters) < N_LETTERS:
        letter = rng.choice(strokes, N_STROKES, replace=False).max(axis=0)
        if letter.sum() != INK or not (letter.any(axis=0).all() and letter.any(axis=1).all()):
            continue
        poses = [np.rot90(side, turns) for side in (letter, letter.T) for turns in range(4)]
        if all((letter != other).sum() >= MIN_DIFFERENCE for other in [*poses[1:], *taken]):
            letters += [letter, np.fliplr(letter)]
            taken += poses
    return np.array(letters)


def simulated_alphabet(seed: int, n_images: int = 360) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """A task in a new alphabet, and the (n_images,) right answers.

    The task holds tidy "examples", (36, 16, 16), their "labels", (36,), and the "images" to be read.
    """
    rng = np.random.default_rng(seed)
    letters = _letters(rng)

    def page(letter: np.ndarray, top: int, left: int) -> np.ndarray:
        paper = rng.normal(0, NOISE, (FRAME, FRAME))
        paper[top : top + BOX, left : left + BOX] += letter
        return paper.clip(0, 1).astype(np.float32)

    labels = np.tile(np.arange(N_LETTERS), 3)
    answers = rng.permutation(np.arange(n_images) % N_LETTERS)
    examples = [page(letters[label], 4, 4) for label in labels]
    images = [page(np.rot90(letters[each], int(rng.integers(4))), *rng.integers(1, 8, 2)) for each in answers]
    return {"examples": np.stack(examples), "labels": labels, "images": np.stack(images)}, answers

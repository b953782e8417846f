"""The sets that need no download, and the lecture's digits from a loopback mock."""

import gzip
import hashlib
import struct

import numpy as np
import pytest

from cpsy_core import data

pytestmark = pytest.mark.usefixtures("empty_cache")


def test_simple_cells():
    cells = data.v1_simple_cells()
    assert len(cells.nx) == 93
    assert np.median([cells.nx, cells.ny], axis=1) == pytest.approx([0.32, 0.41], abs=0.005)
    assert np.sum((cells.nx < 0.6) & (cells.ny < 0.6)) == 71
    assert "not from Ringach's own file" in cells.citation


def test_karate_club():
    club = data.karate_club()
    assert np.array_equal(club.adjacency, club.adjacency.T)
    assert club.adjacency.sum() == 2 * 78
    assert club.adjacency.sum(axis=1)[[0, 33]].tolist() == [16, 17]
    assert club.labels[[0, 33]].tolist() == [0, 1]


def test_seattle():
    seattle = data.temperatures()
    assert np.array_equal(seattle.dates, np.arange("2012-01-01", "2016-01-01", dtype="datetime64[D]"))
    assert seattle.celsius[0] == pytest.approx((12.8 + 5.0) / 2)


def test_digits_keep_their_labels_and_the_four_is_held_out():
    digits = data.digits()
    assert (digits.train_images.shape, digits.test_images.shape) == ((4000, 16, 16), (1000, 16, 16))
    assert (digits.images.dtype, digits.images.min(), digits.images.max()) == (np.float32, 0, 1)
    means = np.stack([digits.train_images[digits.train_labels == digit].mean(axis=0) for digit in range(10)])
    nearest = ((digits.test_images[:, None] - means) ** 2).sum(axis=(2, 3)).argmin(axis=1)
    assert np.mean(nearest == digits.test_labels) > 0.7
    assert digits.test_labels[(digits.test_images == digits.four).all(axis=(1, 2))].tolist() == [4]
    assert not (digits.train_images == digits.four).all(axis=(1, 2)).any()


@pytest.fixture
def mnist(mock_host, monkeypatch):
    from torchvision.datasets import MNIST

    monkeypatch.setenv("CPSY_LECTURE_DATA", "1")
    monkeypatch.setattr(MNIST, "mirrors", [f"{mock_host.address}/"])
    return MNIST


def test_the_lectures_digits_are_20000_of_the_download(mnist, mock_host, monkeypatch):
    labels = (np.arange(21_000) % 10).astype(np.uint8)
    images = struct.pack(">4i", 2051, len(labels), 28, 28) + (20 * labels).repeat(28 * 28).tobytes()
    idx = {"images": images, "labels": struct.pack(">2i", 2049, len(labels)) + labels.tobytes()}
    served = {name: gzip.compress(idx[name.split("-")[1]], 1) for name, _ in mnist.resources}
    mock_host.replies.update({f"/{name}": (200, body) for name, body in served.items()})
    monkeypatch.setattr(
        mnist, "resources", [(name, hashlib.md5(body).hexdigest()) for name, body in served.items()]
    )
    digits = data.digits()
    assert (len(digits.train_images), len(digits.test_images), digits.simulated) == (16_000, 4000, False)
    np.testing.assert_allclose(digits.images[:, 8, 8] * 255, 20 * digits.labels, atol=1e-3)


def test_the_lectures_digits_are_never_replaced_silently(mnist, mock_host, empty_cache):
    with pytest.raises(data.DataUnavailable, match="Could not get MNIST") as error:
        data.digits()
    assert f"{mock_host.address}/train-images-idx3-ubyte.gz" in str(error.value)
    assert str(empty_cache / "MNIST" / "raw") in str(error.value)

"""The convolution references against torch, SciPy, scikit-learn and the symmetries that they promise."""

import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from scipy import ndimage
from sklearn.metrics import accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from torch import nn
from torch.testing import assert_close

from cpsy_core import data
from cpsy_core.helpers import networks
from cpsy_core.helpers.alphabets import simulated_alphabet
from cpsy_core.helpers.convolution import (
    maps_inside,
    n_parameters,
    occluded_probabilities,
    rotate,
    train_classifier,
)
from tests.references import course, reference

GEOMETRIES = list(itertools.product((1, 2, 3, 5), (1, 2, 3), (0, 1, 2)))


def answer(name):
    return reference("hw5_convolution", name)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def turned(maps):
    """What a quarter turn of the image does to maps with orientation channels."""
    return maps.rot90(1, (-2, -1)).roll(1, dims=2)


def test_sizes_counts_and_convolution_agree_with_torch():
    images = torch.randn(2, 3, 9, 12, requires_grad=True)
    for kernel, stride, padding in GEOMETRIES:
        layer = nn.Conv2d(3, 4, kernel, stride, padding)
        ours, theirs = answer("convolve")(images, layer.weight, layer.bias, stride, padding), layer(images)
        assert_close(ours, theirs)
        inputs, upstream = [images, *layer.parameters()], torch.randn_like(theirs)
        found, wanted = (torch.autograd.grad(maps, inputs, upstream) for maps in (ours, theirs))
        assert_close(found, wanted, rtol=1e-4, atol=1e-4)
        assert answer("output_size")(12, kernel, stride, padding) == theirs.shape[-1]
        assert answer("count_weights")(kernel, 3, 4) == n_parameters(layer)


def test_max_pool_agrees_with_torch():
    maps = torch.randn(2, 3, 9, 12)
    for kernel, stride, _ in GEOMETRIES:
        assert torch.equal(answer("max_pool")(maps, kernel, stride), F.max_pool2d(maps, kernel, stride))


def test_shift_agrees_with_scipy():
    images = torch.rand(2, 2, 4, 5)
    for down, right in itertools.product(range(-3, 4), range(-4, 5)):
        expected = ndimage.shift(images.numpy(), (0, 0, down, right), order=0)
        np.testing.assert_array_equal(answer("shift")(images, down, right), expected)


@pytest.mark.parametrize("layers", [[(3, 1), (2, 2), (3, 1), (2, 2), (3, 1)], [(11, 4), (3, 2), (5, 1)]])
def test_receptive_fields_are_the_pixels_that_get_a_gradient(layers):
    cells = pixels = torch.ones(1, 1, 100, requires_grad=True)
    reached = []
    for kernel, stride in layers:
        cells = F.avg_pool1d(cells, kernel, stride)
        reached.append(int(torch.autograd.grad(cells[0, 0, 0], pixels, retain_graph=True)[0].count_nonzero()))
    assert answer("receptive_fields")(layers) == reached


def test_digit_net_has_the_lectures_layers():
    network = answer("DigitNet")()
    shapes = [tuple(maps.shape) for maps in maps_inside(network, torch.rand(1, 1, 16, 16)).values()]
    assert shapes == [(1, 16, 16), (16, 16, 16), (16, 8, 8), (32, 8, 8), (32, 4, 4), (32, 4, 4)]
    assert [n_parameters(layer) for layer in network.children()] == [160, 4640, 9248, 330]


def test_looking_inside_a_network_without_convolutions_says_why_it_cannot():
    with pytest.raises(ValueError, match="nn.Conv2d"):
        maps_inside(nn.Flatten(), torch.rand(1, 1, 16, 16))


def test_accuracy_agrees_with_scikit_learn():
    images, labels = torch.rand(200, 1, 2, 2), torch.randint(4, (200,))
    network = nn.Sequential(nn.Flatten(), nn.Dropout(0.9))
    expected = [accuracy_score(labels, images.rot90(k, (2, 3)).flatten(1).argmax(1)) for k in (0, 1, 2)]
    assert answer("accuracy_under")(network, images, labels, rotate, [0, 90, 180]) == pytest.approx(expected)


@pytest.mark.parametrize("kernel", [1, 3, 5])
def test_group_layers_are_equivariant_and_start_from_a_plain_convolution(kernel):
    """These two properties determine all four orientation channels."""
    lift, group_convolve = answer("lift"), answer("group_convolve")
    images, first = torch.randn(2, 2, 6, 7).double(), torch.randn(3, 2, kernel, kernel).double()
    maps, second = lift(images, first), torch.randn(2, 3, 4, kernel, kernel).double()
    assert_close(maps[:, :, 0], F.conv2d(images, first, padding=kernel // 2))
    assert_close(lift(images.rot90(1, (2, 3)), first), turned(maps))
    output = group_convolve(maps, second)
    assert_close(output[:, :, :1], F.conv3d(maps, second, padding=(0, kernel // 2, kernel // 2)))
    assert_close(group_convolve(turned(maps), second), turned(output))


def test_group_net_ignores_quarter_turns_whatever_its_weights():
    images = torch.rand(3, 1, 16, 16)
    for _ in range(3):
        network = answer("GroupNet")()
        for degrees in (90, 180, 270):
            assert_close(network(rotate(images, degrees)), network(images))
        assert not torch.allclose(network(rotate(images, 45)), network(images), atol=1e-3)


def test_occlusion_finds_the_place_that_a_network_reads():
    def reads_one_pixel(batch):
        return F.pad(batch[:, :1, 10, 200], (0, 1))

    white = np.ones((224, 224, 3))
    uncovered = reads_one_pixel(networks.preprocess(white)).softmax(1)
    change = occluded_probabilities(reads_one_pixel, white, 56, 56) - uncovered
    assert (change[..., 0].abs() > 0.01).nonzero().tolist() == [[0, 3]]


@pytest.mark.notebook
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_convolution_survives_a_shift_that_defeats_the_fully_connected_network(seed):
    digits = data.digits()
    images, labels = torch.from_numpy(digits.images)[:, None], torch.from_numpy(digits.labels)
    moved = {}
    for name in ("fully_connected", "DigitNet"):
        network = train_classifier(answer(name), images[:4000], labels[:4000], epochs=10, seed=seed)
        moved[name] = accuracy_score(labels[4000:], network(answer("shift")(images[4000:], 0, 2)).argmax(1))
    assert moved["DigitNet"] > moved["fully_connected"] + 0.3


def open_task():
    return course().assignment("hw5_convolution").checks("read_letters").exercise


def letter_scores(method, n_alphabets=4):
    tasks = [open_task().held_out(np.random.default_rng(seed)) for seed in range(n_alphabets)]
    return np.array([open_task().score(method(task), answers) for task, answers in tasks])


def test_letters_come_in_mirrored_pairs_and_their_images_are_only_moved_and_turned():
    def ink(image):
        return (image > 0.5)[ndimage.find_objects((image > 0.5).astype(int))[0]]

    def is_turned(first, second):
        return any(np.array_equal(np.rot90(first, turns), second) for turns in range(4))

    task, answers = simulated_alphabet(0, n_images=60)
    letters = [ink(example) for example in task["examples"][:12]]
    for image, label in zip(task["images"], answers):
        assert [n for n, letter in enumerate(letters) if is_turned(letter, ink(image))] == [label]
    assert all(sum(is_turned(letter[::-1], other) for other in letters) == 1 for letter in letters)


def test_every_design_reads_new_alphabets_with_room_to_spare():
    for method in [answer("read_letters"), *open_task().alternatives]:
        assert letter_scores(method).min() > max(open_task().at_least) + 0.1


def test_a_network_trained_on_changed_examples_reads_a_new_alphabet_too():
    def build():
        return nn.Sequential(nn.Conv2d(1, 64, 7), nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.Linear(64, 12))

    def trained(task):
        examples, images = (torch.from_numpy(task[part])[:, None] for part in ("examples", "images"))
        turned = torch.cat([examples.rot90(turns, (2, 3)) for turns in range(4)])
        network = train_classifier(build, turned, torch.from_numpy(task["labels"]).repeat(4), epochs=60)
        return network(images).argmax(dim=1).numpy()

    assert letter_scores(trained, 1).min() > max(open_task().at_least)


@pytest.mark.parametrize(
    "describe",
    [lambda image: image.ravel(), lambda image: [(image > 0.5).sum()], lambda image: np.sort(image.ravel())],
    ids=["pixels", "amount of ink", "histogram"],
)
def test_a_cheap_reader_earns_nothing(describe):
    def method(task):
        known, unknown = ([describe(image) for image in task[part]] for part in ("examples", "images"))
        return KNeighborsClassifier(1).fit(known, task["labels"]).predict(unknown)

    assert letter_scores(method).max() < min(open_task().at_least) - 0.1

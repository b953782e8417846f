"""The sets that need a download, against their sources' files and known figures."""

import io
import os
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from cpsy_core import data
from cpsy_core.data.credit import say_once
from cpsy_core.data.files import fetch, local_copy

pytestmark = pytest.mark.real_data


def test_it_has_8_categories_of_8_objects_in_40_views():
    it = data.recordings()
    assert it.responses.shape == (2560, 168)
    assert not it.simulated
    views = pd.Series(list(zip(it.categories, it.objects))).value_counts()
    assert views.tolist() == [40] * 64
    assert set(it.categories[it.animate]) == {"Animals", "Faces"}


def test_it_labels_belong_to_their_rows():
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score
    from sklearn.preprocessing import scale

    it = data.recordings().with_sites(100)
    order = np.random.default_rng(0).permutation(2560)
    scores = cross_val_score(LogisticRegression(C=0.1), scale(it.responses)[order], it.categories[order])
    assert scores.mean() == pytest.approx(0.81, abs=0.03)


def test_the_pairing_of_images_and_rows_matches_the_table():
    path = local_copy("majaj2015/image_to_row.csv")
    if path is None:
        stop = pytest.fail if os.environ.get("CPSY_REQUIRE_DATA") == "1" else pytest.skip
        stop("Needs majaj2015/image_to_row.csv in CPSY_DATA; it has no public address.")
    table = pd.read_csv(path)
    with zipfile.ZipFile(fetch("cowley2023/images_210325.zip")) as archive:
        images = [Image.open(io.BytesIO(archive.read(name))).convert("RGB") for name in table["zip_member"]]
    it, v4 = data.pictured_recordings(), data.v4_recordings()
    images = np.stack(images)
    np.testing.assert_array_equal(it.responses, np.load(fetch("majaj2015/IT.npy"))[table["it_row"]])
    np.testing.assert_array_equal(v4.responses.T, np.load(fetch("cowley2023/responses_210325.npy")))
    for area in (it, v4):
        assert np.array_equal(area.images, images)
        assert area.objects.tolist() == table["obj"].tolist()
        assert area.categories.tolist() == table["category"].tolist()


def test_the_noise_of_each_v4_site_is_about_that_of_counting_its_spikes():
    """A Poisson count's variance is its mean, and a response is the mean of 7 or 8 counts."""
    v4 = data.v4_recordings()
    for sites in (v4, v4.with_sites(20)):
        fano_factors = 7.5 * sites.noise_variance / sites.responses.mean(axis=0)
        assert np.all((fano_factors > 1 / 3) & (fano_factors < 3))


def test_the_reader_is_told_once_that_the_pairing_is_inferred(capsys):
    say_once.cache_clear()
    citation = data.pictured_recordings().citation
    data.pictured_recordings()
    assert "inferred" in citation
    assert capsys.readouterr().out == citation + "\n"


@pytest.mark.parametrize(("observer", "percent"), [("people", 95.9), ("resnet50", 22.1), ("alexnet", 42.9)])
def test_shape_choices(observer, percent):
    trials = data.cue_conflict_trials().table
    assert trials.notna().all(axis=None)
    trials = trials[(trials["observer"] == observer) & (trials["shape"] != trials["texture"])]
    by_shape, by_texture = ((trials["response"] == trials[cue]).sum() for cue in ("shape", "texture"))
    assert 100 * by_shape / (by_shape + by_texture) == pytest.approx(percent, abs=0.05)


@pytest.mark.parametrize(
    "load",
    [
        data.recordings,
        data.pictured_recordings,
        data.v4_recordings,
        data.cue_conflict_trials,
        data.cue_conflict_image,
    ],
)
def test_a_stand_in_has_the_real_sets_shapes(load):
    def shapes(loaded):
        return {name: np.shape(value) for name, value in vars(loaded).items()}

    real = load()
    data.use_simulated()
    assert shapes(load()) == shapes(real)

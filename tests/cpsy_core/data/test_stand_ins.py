"""Stand-ins appear only on request, and are labelled wherever they show."""

import json
import subprocess
import sys

import numpy as np
import pytest

from cpsy_core import data

pytestmark = pytest.mark.usefixtures("empty_cache")

DOWNLOADERS = [
    data.recordings,
    data.pictured_recordings,
    data.v4_recordings,
    data.alexnet_filters,
    data.cue_conflict_trials,
    data.cue_conflict_image,
    data.temperatures,
    data.digits,
]


@pytest.mark.parametrize("load", DOWNLOADERS)
def test_missing_data_is_an_error_that_says_what_to_do(load, empty_cache, monkeypatch):
    monkeypatch.setenv("CPSY_LECTURE_DATA", "1")
    with pytest.raises(data.DataUnavailable) as error:
        load()
    for advice in ("https://", str(empty_cache), "data.use_simulated()"):
        assert advice in str(error.value)


@pytest.mark.parametrize("load", DOWNLOADERS)
def test_a_stand_in_says_so_and_is_the_same_each_time(load, monkeypatch, capsys):
    monkeypatch.setenv("CPSY_LECTURE_DATA", "1")
    data.use_simulated()
    stand_in = load()
    assert stand_in.simulated
    assert stand_in.citation.startswith("SIMULATED DATA")
    assert stand_in.citation in capsys.readouterr().out
    assert all(map(np.array_equal, vars(load()).values(), vars(stand_in).values()))


@pytest.mark.parametrize("load", [data.digits, data.temperatures, data.karate_club, data.v1_simple_cells])
def test_sets_that_need_no_download_stay_real(load):
    data.use_simulated()
    assert not load().simulated


COUNT_STAMPS = """
import io, json
import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from cpsy_core import data, plots

def stamps(figure):
    svg = io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    return svg.getvalue().count(">SIMULATED DATA<")

data.v1_simple_cells()
early = plots.panels()[0]
counts = {"real": stamps(early)}
data.use_simulated()
data.recordings()
data.use_simulated(False)
plt.style.use("default")
counts.update(early=stamps(early), again=stamps(early), pyplot=stamps(plt.figure()), bare=stamps(Figure()))
early.clear()
print(json.dumps({**counts, "cleared": stamps(early)}))
"""


def test_every_figure_is_stamped_once_a_stand_in_is_loaded():
    # In a process of its own, because the stamp lasts until Python restarts.
    output = subprocess.check_output([sys.executable, "-c", COUNT_STAMPS], text=True)
    counts = json.loads(output.splitlines()[-1])
    assert counts == {"real": 0, "early": 1, "again": 1, "pyplot": 1, "bare": 1, "cleared": 1}

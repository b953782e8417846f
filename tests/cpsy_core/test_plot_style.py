"""The house style, and sliders in a real kernel with and without widgets."""

from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import cpsy_core
from cpsy_core.plots import COLOURS, Slider, chance_line, explore, image_grid, panels, progress


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def test_panels_use_the_palette_and_leave_other_figures_alone():
    before = plt.rcParams["axes.prop_cycle"]
    _, axes = panels(3, 2)
    assert axes.shape == (2, 3)
    assert [axes[0, 0].plot([0])[0].get_color() for _ in range(2)] == [COLOURS["blue"], COLOURS[1]]
    assert plt.rcParams["axes.prop_cycle"] == before


def test_the_chance_line_is_in_the_legend():
    _, ax = panels()
    assert list(chance_line(ax, 0.125).get_ydata()) == [0.125, 0.125]
    assert [text.get_text() for text in ax.legend().texts] == ["chance"]


def test_grey_images_share_one_scale():
    figure = image_grid([np.full((4, 4), level) for level in (1, 2, 5)], titles="abc", columns=2)
    assert [ax.get_title() for ax in figure.axes] == ["a", "b", "c", ""]
    assert [ax.images[0].get_clim() for ax in figure.axes[:3]] == [(1, 5)] * 3


def test_signed_filters_put_zero_at_mid_grey():
    weights = np.zeros((2, 3, 5, 5))
    weights[0, :, 0, 0] = [-4, 2, 0]
    first, blank = (ax.images[0].get_array() for ax in image_grid(weights, signed=True).axes)
    assert first[0, 0].tolist() == [0, 0.75, 0.5]
    assert (blank == 0.5).all()


def test_a_grid_needs_images_and_one_title_each():
    with pytest.raises(ValueError, match="no images"):
        image_grid([])
    with pytest.raises(ValueError, match="2 images but 1 titles"):
        image_grid(np.zeros((2, 4, 4)), ["one"])


def test_progress_passes_every_item_on():
    assert list(progress(iter("abc"), "Letters")) == ["a", "b", "c"]


@pytest.mark.parametrize("values", [(0, 1, 2), (1, 1, 1), (0, 1, 0.5, True)])
def test_an_impossible_slider_is_refused(values):
    with pytest.raises(ValueError, match="low"):
        Slider(*values)


def test_outside_a_notebook_explore_draws_once_at_the_start_values():
    calls = []
    explore(lambda **values: calls.append(values), rate=Slider(0.01, 1, 0.1, log=True), units=Slider(1, 9, 3))
    assert calls == [{"rate": 0.1, "units": 3}]


SET_UP = """
import sys
import matplotlib.pyplot as plt
from cpsy_core.plots import Slider, explore

def draw(width, rate):
    if width == 5:
        raise ValueError("too wide")
    plt.figure(figsize=(width, 1), dpi=100).text(0, 0, rate)
    plt.plot([0, 1])
    plt.show()

sliders = dict(width=Slider(1, 5, 2), rate=Slider(1e-3, 1, 0.1, log=True))
"""
EXPLORE_AND_KEEP_CONTROLS = """
import ipywidgets
made = []
ipywidgets.Widget.on_widget_constructed(made.append)
explore(draw, **sliders)
((width, rate, problem),) = [box.children for box in made if isinstance(box, ipywidgets.VBox)]
"""
CELLS = {
    "set-up": SET_UP,
    "no widgets": "sys.modules['ipywidgets'] = None\nexplore(draw, **sliders)\ndel sys.modules['ipywidgets']",
    "widgets": EXPLORE_AND_KEEP_CONTROLS,
    "move": "width.value = 3\nprint(type(width).__name__, type(rate).__name__, rate.value)",
    "move too far": "width.value = 5\nprint(problem.value)",
}


@pytest.fixture(scope="module")
def outputs():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in CELLS.values()])
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND")  # so that the kernel draws inline, as it does for a student
        NotebookClient(notebook, kernel_name="python3").execute(cwd=str(Path(cpsy_core.__file__).parents[1]))
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells)}


def test_without_widgets_there_is_one_still_figure(outputs):
    (still,) = outputs["no widgets"]
    assert "image/png" in still.data
    assert "200x100" in still.data["text/plain"]


def test_moving_a_slider_redraws_the_one_figure(outputs):
    figure, controls = outputs["widgets"]
    assert "image/png" in figure.data
    assert "300x100" in figure.data["text/plain"]
    assert "application/vnd.jupyter.widget-view+json" in controls.data
    assert [output.text for output in outputs["move"]] == ["IntSlider FloatLogSlider 0.1\n"]


def test_an_error_while_redrawing_is_shown_under_the_sliders(outputs):
    assert outputs["move too far"][0].text == "Not redrawn. ValueError: too wide\n"


def test_every_figure_of_a_notebook_is_shown(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    sources = ["from cpsy_core.plots import panels", "panels();", "panels();"]
    cells = list(map(nbformat.v4.new_code_cell, sources))
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute()
    assert ["image/png" in output.data for cell in notebook.cells for output in cell.outputs] == [True, True]

"""A renamed, a moved and a reloaded notebook, in JupyterLab and Chromium."""

import json
import os
import subprocess
import sys
import time

import pytest
from nbformat.v4 import new_code_cell

from autograder.release.starter import solved, starter, to_bytes
from autograder.release.student import student_files
from tests.toy import write_files

pytestmark = [pytest.mark.browser, pytest.mark.notebook]
SLIDER = """import matplotlib.pyplot as plt
from cpsy_core.plots import Slider, explore
explore(lambda width: plt.bar([0], [1], width), width=Slider(1, 9, 2))"""


class Lab:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def command(self, name):
        self.page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)

    def wait_for_the_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
        )

    def rename(self, old, new):
        self.page.evaluate(
            "([a, b]) => jupyterapp.serviceManager.contents.rename(a, b).then(() => null)", [old, new]
        )
        self.page.wait_for_function(
            "path => jupyterapp.shell.currentWidget.sessionContext.session.path == path", arg=new
        )

    def closing_check(self):
        self.command("docmanager:save")
        self.page.evaluate(
            "() => { const it = jupyterapp.shell.currentWidget.content; it.activeCellIndex = it.widgets.length - 1 }"
        )
        self.command("notebook:run-cell")
        outputs = "jupyterapp.shell.currentWidget.content.activeCell.model.outputs.toJSON()"
        return self.page.evaluate(outputs)[-1]["data"]["text/plain"]


@pytest.fixture
def lab(page, assignment, tmp_path):
    notebook = solved(assignment)
    notebook.cells.insert(2, new_code_cell(SLIDER))
    folder = write_files(tmp_path / "work", student_files(assignment) | {"toy.ipynb": to_bytes(notebook)})
    own = {
        f"JUPYTER{name}_DIR": str(tmp_path / name)
        for name in ("_RUNTIME", "_CONFIG", "LAB_SETTINGS", "LAB_WORKSPACES")
    }
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser", "-y"]
    options += [
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"} | own
    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment, stderr=log
        )
    try:
        while not (notes := list(tmp_path.glob("_RUNTIME/jpserver-*-open.html"))):
            assert server.poll() is None, (tmp_path / "log").read_text()
            time.sleep(0.1)
        about = json.loads(notes[0].with_name(notes[0].name.replace("-open.html", ".json")).read_text())
        page.goto(f"{about['url']}lab/tree/toy.ipynb?token={about['token']}")
        lab = Lab(page, folder)
        lab.wait_for_the_kernel()
        lab.command("notebook:run-all-cells")
        yield lab
    finally:
        server.terminate()
        server.wait()


def test_rename_move_and_reload(lab, assignment):
    lab.rename("toy.ipynb", "mine.ipynb")
    write_files(lab.folder, {"toy.ipynb": to_bytes(starter(assignment))})  # unzipped again
    text = lab.closing_check()
    assert "ready to submit" in text and text.endswith(str(lab.folder / "mine.ipynb"))

    (lab.folder / "done").mkdir()
    lab.rename("mine.ipynb", "done/mine.ipynb")
    write_files(lab.folder, {"mine.ipynb": to_bytes(solved(assignment))})  # a stale copy in the old place
    assert lab.closing_check().endswith(str(lab.folder / "done/mine.ipynb"))

    def move_the_slider(to):
        lab.page.evaluate("() => jupyterapp.shell.currentWidget.content.scrollToItem(2).then(() => null)")
        readout = lab.page.locator(".widget-readout")
        readout.fill(to)
        readout.press("Enter")

    figure = lab.page.locator(".jp-RenderedImage img").first
    lab.page.evaluate("() => jupyterapp.shell.currentWidget.content.scrollToItem(2).then(() => null)")
    before = figure.get_attribute("src")
    move_the_slider("5")
    lab.page.wait_for_function(
        "old => document.querySelector('.jp-RenderedImage img').src != old", arg=before
    )
    assert not lab.page.get_by_text("is stale").count()

    lab.command("docmanager:save")
    lab.page.reload()
    lab.wait_for_the_kernel()
    move_the_slider("8")
    lab.page.get_by_text("the figure above is stale").wait_for()
    lab.page.wait_for_function("document.querySelector('img.widget-image')?.naturalWidth > 0")

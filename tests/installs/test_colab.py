"""The set-up cell beside Colab's versions of August 2026 (googlecolab/backend-info, a724079)."""

import json
import subprocess
import sys
import venv

import pytest

from autograder.release.starter import starter
from autograder.release.student import student_files
from tests.references import course
from tests.toy import write_files

REAL = ["ipython==7.34.0", "ipywidgets==7.7.1", "numpy==2.1.3", "requests==2.32.4", "wrapt==2.3.0"]
# Too large to install for this, so pip is only told that they are there.
DECLARED = """
    matplotlib==3.10.0 mlxtend==0.23.4 networkx==3.6.1 pandas==2.2.3 pooch==1.9.0 scikit_learn==1.6.1 scipy==1.16.3
    timm==1.0.28 torch==2.11.0+cpu torchvision==0.26.0+cpu tqdm==4.67.3 vega_datasets==0.9.0
    widgetsnbextension==3.6.10 ipykernel==6.17.1 from_ubuntu==1.1build1
"""


@pytest.mark.notebook
@pytest.mark.skipif(sys.platform != "linux", reason="Colab runs Linux.")
def test_the_set_up_cell_changes_none_of_colabs_packages(tmp_path):
    def run(*arguments):
        done = subprocess.run(
            [tmp_path / "venv/bin/python", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def installed():
        return {
            each["name"]: each["version"] for each in json.loads(run("-m", "pip", "list", "--format=json"))
        }

    venv.create(tmp_path / "venv", with_pip=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    for name, version in (pin.split("==") for pin in DECLARED.split()):
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        write_files(packages, {f"{name}-{version}.dist-info/METADATA": about.encode()})
    run("-m", "pip", "install", "--no-compile", *REAL)
    before, assignment = installed(), course().assignment("hw4_units")
    write_files(tmp_path, student_files(assignment))

    on_colab = "import sys; sys.modules['google.colab'] = sys"
    answer = "osi = lambda r: (r.max(1) - r.min(1)) / (r.max(1) + r.min(1)).clip(1e-300)"
    script = [on_colab, starter(assignment).cells[1].source, answer, "print(grader.check('osi').passed_all)"]
    assert run("-c", "\n".join(script)).endswith("Ready for hw4_units.\nTrue\n")
    assert installed() == before | {"cpsy-student": assignment.settings.package.version}

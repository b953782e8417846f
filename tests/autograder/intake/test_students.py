"""Who is who in a download. All students are invented."""

from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

from autograder.errors import StaffError
from autograder.intake.students import Finder
from tests.autograder.gradebook.sample import folder_of, notebook, zip_of

WORK = notebook()


@pytest.fixture
def find():
    with ExitStack() as zips:

        def find(*paths, layout="", canvas_ids=()):
            found = Finder("toy", ["centre", "span"], zips, ["numpy"], canvas_ids).find(paths, layout)
            return {student.id: submission for submission in found for student in submission.students}

        yield find


@pytest.fixture(params=["folder", "zip", "zipped folder"])
def download(request, tmp_path):
    if request.param == "folder":
        return lambda files: folder_of(tmp_path / "class", files)
    prefix = "class/" if request.param == "zipped folder" else ""
    return lambda files: zip_of(tmp_path / "class.zip", {prefix + name: data for name, data in files.items()})


def files_of(found):
    return {student: [file.name for file in submission.read().files] for student, submission in found.items()}


def test_a_plain_class(find, download):
    files = {
        **{
            "a.roe.ipynb": WORK,
            "ben/v2/toy.ipynb": WORK,
            "cy.ipynb.txt": WORK,
            "cy.pdf": "%PDF",
            "di.ipynb": "",
        },
        **{
            "__MACOSX/._ben": "",
            "Thumbs.db": "",
            "._cy.ipynb": "",
            ".ipynb_checkpoints/di-checkpoint.ipynb": WORK,
        },
    }
    assert files_of(find(download(files))) == {
        "a.roe": ["a.roe.ipynb"],
        "ben": ["v2/toy.ipynb"],
        "cy": ["cy.ipynb.txt", "cy.pdf"],
        "di": ["di.ipynb"],
    }


def test_helpers_go_to_whoever_imports_them(find, download):
    files = {
        "ada.ipynb": notebook(span="import os, tools as t\nimport ben"),
        "ben.py": "import numpy\ndef span(v): ...",
        "tools.py": "from deeper import x",
        "deeper.py": "x = 1",
        "cy.py": "print('Nothing done.')",
        "numpy.py": "",
    }
    assert files_of(find(download(files))) == {
        "ada": ["ada.ipynb", "tools.py", "deeper.py"],
        **{name: [f"{name}.py"] for name in ("ben", "cy", "numpy")},
    }


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"toy.ipynb": WORK, "toy.pdf": "", ".OTTER_LOG": ""}, ["upload"]),
        (
            {"hw/mine.ipynb": WORK, "hw/toy.ipynb": WORK, "hw/notes.ipynb": "{}", "hw/tools.py": ""},
            ["upload"],
        ),
        ({"hw.ipynb": WORK, "hw (1).ipynb": WORK, "Copy of hw.ipynb": WORK}, ["upload"]),
        ({"ada/toy.ipynb": WORK, "ben/toy.ipynb": WORK}, ["ada", "ben"]),
        ({"ada.py": "def span(): ...", "ben.py": "span = max"}, ["ada", "ben"]),
        ({f"toy_{name}.ipynb": WORK for name in "abcd"}, ["toy_a", "toy_b", "toy_c", "toy_d"]),
        ({"../ada.ipynb": WORK, "/ben.ipynb": WORK, "cy/" + "deep/" * 2000 + "x": ""}, ["ada", "ben", "cy"]),
    ],
)
def test_a_zip_is_told_by_its_content(find, tmp_path, files, students):
    assert list(files_of(find(zip_of(tmp_path / "upload.zip", files)))) == students


def test_the_layout_can_be_settled(find, tmp_path):
    path = zip_of(tmp_path / "upload.zip", {"toy_a.ipynb": WORK, "toy_b.ipynb": WORK})
    assert list(find(path, layout="class")) == ["toy_a", "toy_b"]
    assert list(find(folder_of(tmp_path / "ada", {"x.ipynb": WORK, "y.ipynb": WORK}), layout="student")) == [
        "ada"
    ]


def test_a_damaged_entry_costs_only_its_student(find, tmp_path):
    path = zip_of(tmp_path / "class.zip", {"ada.ipynb": WORK, "ben.ipynb": WORK, "cy.ipynb": WORK + b"spoil"})
    path.write_bytes(path.read_bytes().replace(b"spoil", b"SPOIL"))
    found = find(path)
    assert files_of(found) == {"ada": ["ada.ipynb"], "ben": ["ben.ipynb"], "cy": []}
    assert "damaged" in found["cy"].read().passed_over[0]


def test_one_name_in_two_places_is_refused(find, tmp_path):
    folders = [folder_of(tmp_path / name, {"toy.ipynb": WORK}) for name in ("ada", "ben")]
    with pytest.raises(StaffError, match="both be the student toy.*--as student"):
        find(*folders)


def test_canvas_names(find, download):
    found = find(
        download(
            {
                "doejane_1234_501_hw_1-2.ipynb": WORK,
                "doejane_1234_502_tools-123e4567-e89b-12d3-a456-426614174000.py": "",
                "doejane_LATE_1235_503_toy.ipynb": WORK,
                "team_7_1236_504_toy.ipynb": WORK,
                "núñezzoë_1237_link.html": "",
                "LATE_anon_aB3x9_505_toy.ipynb": WORK,
                "by_email.ipynb": WORK,
            }
        )
    )
    assert {name: (each.students[0].canvas_id, each.marked_late) for name, each in found.items()} == {
        **{"doejane_1234": ("1234", False), "doejane_1235": ("1235", True), "team_7_1236": ("1236", False)},
        **{"núñezzoë_1237": ("1237", False), "anon_aB3x9": ("", True), "by_email": ("", False)},
    }
    assert files_of(found)["doejane_1234"] == ["hw_1-2.ipynb", "tools.py"]


def test_a_doubtful_canvas_id_is_not_guessed(find, download):
    path = download({"team_100_1236_504_toy.ipynb": WORK})
    [doubtful] = find(path).values()
    assert not doubtful.students[0].canvas_id and "--roster" in doubtful.flags[0]
    assert list(find(path, canvas_ids={"1236"})) == ["team_100_1236"]


@pytest.mark.parametrize(
    "names", [["hw_2026_10_ada", "hw_2026_10_ben"], ["ada_2026_1017_hw", "ben_2026_1018_hw"]]
)
def test_dates_in_names_are_not_taken_for_canvas(find, download, names):
    assert list(find(download({f"{name}.ipynb": WORK for name in names}))) == names


def test_a_gradescope_export(find, download):
    metadata = """---
submission_1:
  :submitters:
  - :name: Ada Roe
    :sid: '0012'
    :email: ada@x.edu
  - :name: Ada Roe
    :sid: 0013
    :email: ada2@x.edu
  :created_at: 2026-10-19 04:13:59.123456789 Z
  :history:
  - :created_at: 2026-12-01 00:00:00.000000000 Z
...
submission_2:
  :submitters: []
"""
    files = {
        "submission_metadata.yml": metadata,
        "submission_1/toy.ipynb": WORK,
        "submission_2/toy.ipynb": WORK,
    }
    found = find(download({f"assignment_9_export/{name}": data for name, data in files.items()}))
    assert list(found) == ["ada@x.edu", "ada2@x.edu", "submission_2"]
    assert [student.sid for student in found["ada@x.edu"].students] == ["0012", "0013"]
    assert found["ada2@x.edu"].submitted == datetime(2026, 10, 19, 4, 13, 59, 123456, UTC)
    assert "does not say whose" in found["submission_2"].flags[0]


def test_an_nbgrader_tree(find, download):
    files = {
        "submitted/ada/toy/toy.ipynb": WORK,
        "submitted/ada/toy/timestamp.txt": "2026-10-19 04:00:00.5 UTC",
        "submitted/ada/other/other.ipynb": WORK,
        "submitted/ben/toy/timestamp.txt": "2026-10-18 21:00:00.5 America/Los_Angeles",
        "submitted/cy/other/other.ipynb": WORK,
        "source/toy/toy.ipynb": WORK,
    }
    found = find(download(files))
    assert files_of(found) == {"ada": ["timestamp.txt", "toy.ipynb"], "ben": ["timestamp.txt"]}
    assert {each.submitted for each in found.values()} == {datetime(2026, 10, 19, 4, 0, 0, 500000, UTC)}

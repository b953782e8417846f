import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.intake import files
from autograder.intake.choose import choose_work, read_work
from cpsy_check.reading.cells import Unreadable
from tests.toy import saved, write_files, zipped


def refusal(folder, key):
    with pytest.raises(Unreadable) as problem:
        read_work([folder], key)
    return str(problem.value)


def test_a_huge_file_is_refused_unread(tmp_path, toy_key):
    with (tmp_path / "toy.ipynb").open("wb") as file:
        file.truncate(10 * files.MAX_FILE)
    assert "past the limit of 100 MB" in refusal(tmp_path, toy_key)


def test_huge_data_beside_the_notebook_is_passed_over(tmp_path, toy_key):
    with (write_files(tmp_path, {"toy.ipynb": saved()}) / "recordings.bin").open("wb") as file:
        file.truncate(10 * files.MAX_FILE)
    assert read_work([tmp_path], toy_key).file == "toy.ipynb"


def test_a_zip_that_unpacks_to_too_much(tmp_path, toy_key, monkeypatch):
    monkeypatch.setattr(files, "MAX_TOTAL", 3 * files.MB)
    write_files(tmp_path, {"work.zip": zipped({f"{n}.ipynb": bytes(files.MB) for n in range(4)})})
    assert "Unpacked, the submission is past the limit" in refusal(tmp_path, toy_key)


def test_a_zip_of_too_many_files(tmp_path, toy_key):
    write_files(tmp_path, {"work.zip": zipped({f"{n}.txt": b"" for n in range(files.MAX_FILES + 1)})})
    assert "2,000 files" in refusal(tmp_path, toy_key)


def test_zips_may_nest_three_deep(tmp_path, toy_key):
    data = zipped({"b.zip": zipped({"c.zip": zipped({"toy.ipynb": saved()})})})
    assert read_work([write_files(tmp_path, {"a.zip": data})], toy_key).file == "a.zip/b.zip/c.zip/toy.ipynb"
    assert "3 zips inside one another" in refusal(
        write_files(tmp_path, {"a.zip": zipped({"z.zip": data})}), toy_key
    )


def test_a_path_in_a_zip_writes_nothing(tmp_path, toy_key):
    folder = write_files(
        tmp_path / "a" / "b", {"work.zip": zipped({"../../toy.ipynb": saved(), f"{tmp_path}/x": b""})}
    )
    assert read_work([folder], toy_key).cells
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["work.zip"]


def test_links_are_not_followed(tmp_path, toy_key):
    write_files(tmp_path, {"classmate/toy.ipynb": saved()})
    (tmp_path / "student").mkdir()
    (tmp_path / "student" / "toy.ipynb").symlink_to(tmp_path / "classmate" / "toy.ipynb")
    (tmp_path / "student" / "work").symlink_to(tmp_path / "classmate")
    assert "symbolic link" in refusal(tmp_path / "student", toy_key)


def test_a_zip_packed_in_a_way_that_cannot_be_limited(tmp_path, toy_key):
    with zipfile.ZipFile(tmp_path / "work.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("toy.ipynb", saved())
    assert "packed in an unusual way" in refusal(tmp_path, toy_key)


def test_an_empty_folder(tmp_path, toy_key):
    assert "holds no notebook" in refusal(tmp_path, toy_key)


@given(st.integers(1, 400), st.binary(min_size=1, max_size=3), st.booleans())
def test_a_damaged_zip_gives_the_work_or_a_refusal(toy_key, place, patch, from_end):
    data = bytearray(zipped({"toy.ipynb": saved()}))
    start = len(data) - place if from_end else place
    data[start : start + len(patch)] = patch
    upload = files.Upload()
    upload.add_bytes("work.zip", bytes(data))
    try:
        assert choose_work(upload, toy_key).cells
    except Unreadable as problem:
        assert "ubmit" in str(problem)

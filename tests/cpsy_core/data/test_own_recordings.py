"""A course's own recordings: simulated files as large as Bao et al.'s, 51 objects x 24 views x 482 sites."""

import datetime
import struct

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from cpsy_core import data

NAMES = np.array(["faces", "animals", "vehicles", "vegetables", "houses", "man-made"])
NUMBERS = np.arange(51).repeat(24)
OBJECTS = np.array([f"objet n°{number}" for number in NUMBERS])
CATEGORIES = NAMES[NUMBERS % 6]
RESPONSES = np.random.default_rng(0).poisson(5, (1224, 482)).astype(float)
GREY = np.random.default_rng(1).integers(0, 256, (1224, 6, 5), dtype=np.uint8)
COLOUR = np.stack([GREY, GREY // 2, GREY // 3], axis=-1)
CLEAN = {"responses": RESPONSES, "objects": OBJECTS, "categories": CATEGORIES}


@pytest.fixture
def save(empty_cache, tmp_path, monkeypatch):
    """Saves the clean fields with some changed, or with ... left out, and points CPSY_RECORDINGS at them."""

    def save(suffix, **changes):
        path = tmp_path / f"our lab{suffix}"
        fields = {name: value for name, value in {**CLEAN, **changes}.items() if value is not ...}
        savemat(path, fields) if suffix == ".mat" else np.savez(path, **fields)
        monkeypatch.setenv("CPSY_RECORDINGS", str(path))
        return path

    return save


def assert_clean(own):
    assert own.responses.dtype == float
    assert np.array_equal(own.responses, RESPONSES)
    assert own.objects.tolist() == OBJECTS.tolist()
    assert own.categories.tolist() == CATEGORIES.tolist()
    assert np.array_equal(own.animate, NUMBERS % 6 < 2)


def cells(items):
    array = np.empty((len(items), 1), dtype=object)
    for index, item in enumerate(items):
        array[index, 0] = item
    return array


SAVED_AS = {
    "plain": (".npz", {}),
    "pandas columns": (".npz", {"objects": pd.Series(OBJECTS), "categories": pd.Categorical(CATEGORIES)}),
    "bytes": (".npz", {"objects": np.char.encode(OBJECTS, "utf-8")}),
    "spike counts": (".npz", {"responses": np.asfortranarray(RESPONSES, dtype=np.uint8)}),
    "other fields": (".npz", {"notes": {"date": datetime.date(2020, 1, 1)}}),
    "padded char matrices": (".mat", {}),
    "cell columns": (".mat", {"objects": cells(OBJECTS), "categories": cells(CATEGORIES)}),
    "cell rows": (".mat", {"objects": cells(OBJECTS).T, "categories": cells(CATEGORIES).T}),
    "one struct": (".mat", {**dict.fromkeys(CLEAN, ...), "data": {**CLEAN, "objects": cells(OBJECTS)}}),
    "empty images": (".mat", {"images": np.empty((0, 0))}),
}


@pytest.mark.parametrize(("suffix", "changes"), SAVED_AS.values(), ids=SAVED_AS)
def test_usual_ways_of_saving_give_the_same_recordings(save, suffix, changes):
    save(suffix, **changes)
    assert_clean(data.recordings())


def test_compressed_files(save):
    np.savez_compressed(save(".npz"), **{**CLEAN, "responses": RESPONSES.astype(np.uint8)})
    assert_clean(data.recordings())
    savemat(save(".mat"), {**CLEAN, "responses": RESPONSES.astype(np.uint8)}, do_compression=True)
    assert_clean(data.recordings())


def test_numbered_categories_need_the_field_animate(save):
    numbered = {"objects": NUMBERS + 1.0, "categories": NUMBERS % 6 + 1.0}
    save(".mat", **numbered)
    own = data.recordings()
    assert (own.objects[-1], own.categories[-1]) == ("51", "3")
    with pytest.raises(data.RecordingsError, match="Add the field 'animate'"):
        _ = own.animate
    save(".mat", **numbered, animate=NUMBERS % 6 == 5)
    assert np.array_equal(data.recordings().animate, NUMBERS % 6 == 5)


def test_own_recordings_are_cited_and_outrank_stand_ins(save, capsys):
    save(".mat", citation="Our lab (2024)")
    data.use_simulated()
    assert not data.recordings().simulated
    assert "Our lab (2024)" in capsys.readouterr().out


def test_sites_are_drawn_from_however_many_there_are(save):
    save(".npz")
    own = data.recordings()
    sites = np.random.default_rng(0).choice(482, 100, replace=False)
    assert np.array_equal(own.with_sites(100).responses, RESPONSES[:, sites])
    assert own.with_sites(500).responses.shape == (1224, 482)


IMAGES = {
    "colour": (".npz", COLOUR, COLOUR),
    "floats": (".npz", COLOUR / 255, COLOUR),
    "channels first": (".npz", COLOUR.transpose(0, 3, 1, 2), COLOUR),
    "grey": (".npz", GREY, GREY[..., None]),
    "stacked last": (".mat", COLOUR.transpose(1, 2, 3, 0), COLOUR),
    "grey doubles stacked last": (".mat", GREY.transpose(1, 2, 0).astype(float), GREY[..., None]),
    "cell array": (".mat", cells(COLOUR), COLOUR),
}


@pytest.mark.parametrize(("suffix", "saved", "expected"), IMAGES.values(), ids=IMAGES)
def test_images_come_back_as_colour_bytes(save, suffix, saved, expected):
    save(suffix, images=saved)
    own = data.pictured_recordings()
    assert_clean(own)
    assert (own.images.shape, own.images.dtype) == ((1224, 6, 5, 3), np.uint8)
    assert (own.images == expected).all()


def test_without_images_the_default_set_is_announced(save, capsys):
    save(".npz")
    data.use_simulated()
    assert len(data.pictured_recordings().images) == 640
    assert "our lab.npz has no 'images'" in capsys.readouterr().out


WRONG = {
    r"'responses' is missing.*'rates'": {"responses": ..., "rates": RESPONSES},
    "'categories' is missing": {"categories": ...},
    "'responses'.*looks transposed": {"responses": RESPONSES.T},
    r"'responses' must have shape \(images, sites\)": {"responses": RESPONSES.reshape(51, 24, 482)},
    "'responses' has NaN.* 1 of its 482": {"responses": np.where(np.arange(482) == 7, np.nan, RESPONSES)},
    "'responses' must be one plain array": {"responses": OBJECTS},
    "'categories' has 6 entries.*1224 rows": {"categories": NAMES},
    "'objects' must be a list": {"objects": NUMBERS.reshape(51, 24)},
    "'objects' has no single label in entry 25": {"objects": np.where(NUMBERS == 1, np.nan, NUMBERS)},
    "'objects'.*not swapped": {"objects": CATEGORIES, "categories": OBJECTS},
    "'animate' must hold only": {"animate": NUMBERS},
    r"'images' must have shape \(1224,": {"images": GREY[:51]},
    "'images' must lie in": {"images": GREY - 128.0},
}


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
@pytest.mark.parametrize("message", WRONG)
def test_a_wrong_layout_names_the_file_and_the_field(save, suffix, message):
    save(suffix, **WRONG[message])
    with pytest.raises(data.RecordingsError, match=f"CPSY_RECORDINGS.*our lab.*{message}"):
        data.recordings()


def test_python_objects_are_refused(save):
    save(".npz", objects=[datetime.date(2020, 1, 1)] * 1224)
    with pytest.raises(data.RecordingsError, match="'objects' holds Python objects"):
        data.recordings()


def matlab_string(name):
    """A variable of MATLAB's string class, which SciPy cannot write: three names and a reference."""

    def element(kind, body):
        return struct.pack("<2I", kind, len(body)) + body + bytes(-len(body) % 8)

    def matrix(matlab_class, *parts):
        return element(14, element(6, struct.pack("<2I", matlab_class, 0)) + b"".join(parts))

    numbers = struct.pack("<6I", 0xDD000000, 2, 1, 1, 1, 1)
    reference = matrix(13, element(5, struct.pack("<2i", 6, 1)), element(1, b""), element(6, numbers))
    return matrix(17, *(element(1, text.encode()) for text in (name, "MCOS", "string")), reference)


@pytest.mark.filterwarnings("ignore:Duplicate variable name")
@pytest.mark.parametrize("names", [["objects"], ["objects", "categories"], ["citation"]])
def test_matlab_strings_get_the_advice_to_use_cellstr(save, names):
    path = save(".mat", **dict.fromkeys(names, ...))
    path.write_bytes(path.read_bytes() + b"".join(map(matlab_string, names)))
    with pytest.raises(data.RecordingsError, match="cellstr") as error:
        data.recordings()
    assert str(names) in str(error.value)


def test_an_unrelated_matlab_string_does_no_harm(save):
    path = save(".mat")
    path.write_bytes(path.read_bytes() + matlab_string("monkey"))
    assert_clean(data.recordings())


def test_a_v73_file_gets_the_advice_to_save_as_v7(save):
    header = b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM"
    save(".mat").write_bytes(header.ljust(512, b"\x00") + b"\x89HDF\r\n\x1a\n")
    with pytest.raises(data.RecordingsError, match=r"v7\.3.*'-v7'"):
        data.recordings()


@pytest.mark.parametrize(("suffix", "message"), [(".npz", "not a complete .npz"), (".mat", "not a readable")])
def test_a_file_cut_short(save, suffix, message):
    path = save(suffix)
    path.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(data.RecordingsError, match=message):
        data.recordings()


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_a_damaged_file(save, write):
    path = save(".npz")
    write(path, **{**CLEAN, "responses": RESPONSES.astype(np.uint8)})
    content = path.read_bytes()
    path.write_bytes(content[:70] + b"\xff" * 200 + content[270:])
    with pytest.raises(data.RecordingsError, match="is damaged. Copy or save"):
        data.recordings()


def test_a_missing_file_is_never_replaced_by_the_default(save):
    save(".npz").unlink()
    with pytest.raises(data.RecordingsError, match="no such file"):
        data.recordings()

"""Read a course's own recordings from a .npz or .mat file. docs/data.md gives the layout."""

import pickle
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from cpsy_core.data.credit import say_once
from cpsy_core.data.sets import Recordings, RecordingsError

REQUIRED = ("responses", "objects", "categories")
FIELDS = (*REQUIRED, "images", "animate", "citation")


def read_recordings(path: Path) -> Recordings:
    try:
        return _recordings(path, _read_fields(path))
    except RecordingsError as error:
        raise RecordingsError(f"CPSY_RECORDINGS ({path}): {error}") from None


def _recordings(path: Path, fields: dict[str, Any]) -> Recordings:
    for name in REQUIRED:
        if name not in fields:
            raise RecordingsError(f"the field '{name}' is missing. The file has {sorted(fields)}.")
    objects = _labels("objects", fields["objects"])
    categories = _labels("categories", fields["categories"])
    responses = _responses(fields["responses"], n_labels=len(objects))
    animate = _animate(fields["animate"]) if "animate" in fields else None
    n_images = len(responses)
    for name, values in {"objects": objects, "categories": categories, "animate": animate}.items():
        if values is not None and len(values) != n_images:
            raise RecordingsError(
                f"'{name}' has {len(values)} entries, but 'responses' has {n_images} rows. "
                "Give one entry per image."
            )
    _check_one_category_each(objects, categories)
    images = _images(fields["images"], n_images) if np.size(fields.get("images", [])) else None
    source = " ".join(_labels("citation", fields["citation"])) if "citation" in fields else path.name
    citation = say_once(f"This course's own recordings: {source}")
    return Recordings(path.stem, responses, objects, categories, images, animate, citation=citation)


def _read_fields(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise RecordingsError("there is no such file.")
    if path.suffix.lower() == ".npz":
        return _read_npz(path)
    if path.suffix.lower() == ".mat":
        return _read_mat(path)
    raise RecordingsError("the file must be a .npz or a .mat.")


def _read_npz(path: Path) -> dict[str, Any]:
    if not zipfile.is_zipfile(path):
        raise RecordingsError("this is not a complete .npz file. Save it again with np.savez.")
    with np.load(path) as archive:
        try:
            damaged = archive.zip.testzip()
        except zlib.error:
            damaged = path.name
        if damaged:
            raise RecordingsError(f"{damaged} is damaged. Copy or save the file again.")
        return {name: _npz_field(archive, name) if name in FIELDS else None for name in archive.files}


def _npz_field(archive: Any, name: str) -> np.ndarray:
    try:
        return archive[name]
    except ValueError:
        # Labels taken from a pandas column are saved as a pickle, which np.load rightly refuses.
        with archive.zip.open(f"{name}.npy") as member:
            try:
                np.lib.format.read_magic(member)
                np.lib.format.read_array_header_1_0(member)
                return _ArrayUnpickler(member).load()
            except (pickle.UnpicklingError, ValueError, EOFError):
                raise RecordingsError(
                    f"'{name}' holds Python objects. Save it as plain text or numbers, "
                    f"such as np.array({name}, dtype=str)."
                ) from None


class _ArrayUnpickler(pickle.Unpickler):
    """Builds NumPy arrays of text and numbers, and refuses anything that could run code."""

    MODULES = ("numpy", "numpy.core.multiarray", "numpy._core.multiarray")

    def find_class(self, module: str, name: str) -> Any:
        if module in self.MODULES and name in ("ndarray", "dtype", "_reconstruct", "scalar"):
            return super().find_class(module.replace(".core.", "._core."), name)
        raise pickle.UnpicklingError(f"{module}.{name} is not allowed")


def _read_mat(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat

    try:
        contents = loadmat(path)
    except NotImplementedError:
        raise RecordingsError(
            "this is a MATLAB v7.3 file, which cannot be read here. In MATLAB, load it and save it again "
            "with save('recordings.mat', '-v7')."
        ) from None
    except Exception as error:  # loadmat has no one error for a damaged file
        raise RecordingsError(f"this is not a readable .mat file ({error}). Save it with '-v7'.") from None
    fields = {name: value for name, value in contents.items() if not name.startswith("__")}
    if len(fields) == 1:  # save('file.mat', 'data'), where data is a struct of the fields
        (struct,) = fields.values()
        if struct.shape == (1, 1) and "responses" in (struct.dtype.names or ()):
            fields = {name: struct[0, 0][name] for name in struct.dtype.names}
    # SciPy cannot decode MATLAB's string, categorical and table classes. It files them all under "None",
    # where only the last survives, with its name in "s0".
    undecoded = [name for name in FIELDS if name in fields and fields[name].dtype.names]
    if "None" in fields:
        last = fields["None"]["s0"][0].decode()
        undecoded += [name for name in FIELDS if name not in fields and name in (*REQUIRED, last)]
    if undecoded:
        raise RecordingsError(
            f"cannot find {undecoded} as numbers or plain text. MATLAB's string, categorical, table and "
            "struct cannot be read here: convert text with cellstr(...) and save again."
        )
    return fields


def _vector(name: str, values: np.ndarray) -> np.ndarray:
    if sum(length > 1 for length in values.shape) > 1:
        raise RecordingsError(f"'{name}' must be a list with one entry per image, not shape {values.shape}.")
    return values.ravel()


def _labels(name: str, values: np.ndarray) -> np.ndarray:
    labels = [_label(value) for value in _vector(name, values)]
    if "" in labels:
        raise RecordingsError(
            f"'{name}' has no single label in entry {labels.index('') + 1} (counting from 1)."
        )
    return np.array(labels, dtype=str)


def _label(value: Any) -> str:
    """One label as text, or "" if there is none."""
    if isinstance(value, np.ndarray):  # a MATLAB cell
        return _label(value.item()) if value.size == 1 else ""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, float | np.floating):  # MATLAB's 3 is 3.0
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()  # a char matrix pads its rows with spaces


def _numbers(name: str, values: Any) -> np.ndarray:
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "biuf":
        raise RecordingsError(f"'{name}' must be one plain array of real numbers.")
    return values


def _responses(values: np.ndarray, n_labels: int) -> np.ndarray:
    responses = _numbers("responses", values).astype(float, order="C")
    if responses.ndim != 2 or responses.size == 0:
        raise RecordingsError(
            f"'responses' must have shape (images, sites), not {responses.shape}. "
            "Average over repeats and time first."
        )
    if responses.shape[1] == n_labels != responses.shape[0]:
        raise RecordingsError(
            f"'responses' has shape {responses.shape} for {n_labels} images, so it looks transposed. "
            "Save it as (images, sites): responses.T in NumPy, responses' in MATLAB."
        )
    if bad_sites := np.count_nonzero(~np.isfinite(responses).all(axis=0)):
        raise RecordingsError(
            f"'responses' has NaN or infinite values at {bad_sites} of its {responses.shape[1]} sites. "
            "Drop those sites or fill in their values."
        )
    return responses


def _animate(values: np.ndarray) -> np.ndarray:
    flags = _vector("animate", values)
    if flags.dtype.names or not np.isin(flags, [0, 1]).all():
        raise RecordingsError("'animate' must hold only true and false, or 1 and 0.")
    return flags.astype(bool)


def _check_one_category_each(objects: np.ndarray, categories: np.ndarray) -> None:
    for name in np.unique(objects).tolist():
        found = np.unique(categories[objects == name]).tolist()
        if len(found) > 1:
            raise RecordingsError(
                f"'objects' has {name!r} in several 'categories': {found}. Give each object a label of "
                "its own, and check that the two fields are not swapped."
            )


def _images(values: np.ndarray, n_images: int) -> np.ndarray:
    if values.dtype == object:  # a cell array of images
        cells = _vector("images", values)
        if len({np.shape(cell) for cell in cells}) > 1:
            raise RecordingsError("'images' differ in size, or mix grey and colour. Make them all alike.")
        values = np.stack(list(cells))
    images = _numbers("images", values)
    if images.ndim > 2 and len(images) != n_images and images.shape[-1] == n_images:
        images = np.moveaxis(images, -1, 0)  # MATLAB stacks images along the last axis
    if images.ndim == 3:
        images = images[..., None]
    if images.ndim == 4 and images.shape[1] in (1, 3) and images.shape[3] > 4:
        images = np.moveaxis(images, 1, -1)  # torch puts channels first
    if images.ndim != 4 or len(images) != n_images or images.shape[3] not in (1, 3):
        raise RecordingsError(
            f"'images' must have shape ({n_images}, height, width, 3), or ({n_images}, height, width) "
            f"if grey, not {values.shape}."
        )
    low, high = images.min(), images.max()
    if not 0 <= low <= high <= 255:
        raise RecordingsError(f"'images' must lie in 0 to 255 or in 0 to 1, but run from {low} to {high}.")
    if images.dtype != np.uint8:
        # Resizing can overshoot 1 a little, and that must not turn the images black.
        images = np.rint(np.minimum(images, 1.0) * 255 if high < 2 else images).astype(np.uint8)
    return np.broadcast_to(images, (*images.shape[:3], 3)).copy()

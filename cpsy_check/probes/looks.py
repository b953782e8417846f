"""What the cases of a value see in it. These run beside the student's code, so they give values and no verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cpsy_check import require
from cpsy_check.values import tables
from cpsy_check.values.plain import Opaque, to_plain

MANY = "a list, tuple or array"


def form(value: Any) -> str:
    """As much as a student may be told of the right value."""
    if tables.is_table(value):
        return tables.kind_of(value)
    plain = to_plain(value)
    plain = plain.item() if isinstance(plain, np.ndarray) and not plain.ndim else plain
    if isinstance(plain, list | tuple | np.ndarray):
        return MANY
    if isinstance(plain, Opaque):
        return f"an object of type {plain.type_name}"
    names = {bool: "True or False", int: "a number", float: "a number", str: "a text", type(None): "None"}
    return names.get(type(plain), f"a {type(plain).__name__}")


def has_form(value: Any, name: str, wanted: str, columns: Sequence[Any] = ()) -> None:
    found = form(value)
    serves_too = {MANY: ("a Series", "a DataFrame"), "a dict": ("a Series",), "True or False": ("a number",)}
    require(
        found in (wanted, *serves_too.get(wanted, ())), f"`{name}` should be {wanted}, but it is {found}."
    )
    for column in columns:
        require(column in value.columns, f"`{name}` has no column {column!r}.")


def words(value: Any) -> Any:
    """A choice or a short text, less its case, spacing and final stop. Several are a set."""
    if isinstance(value, list | tuple | set | frozenset):
        return {words(each) for each in value}
    return " ".join(str(value).split()).removesuffix(".").casefold()


def chosen(value: Any, several: bool) -> Any:
    found = words(value)
    if several:
        return found if isinstance(found, set) else {found}
    return found.pop() if isinstance(found, set) and len(found) == 1 else found


def is_among(value: Any, name: str, options: Sequence[Any], several: bool) -> None:
    found, listed = chosen(value, several), ", ".join(map(repr, options))
    if several:
        require(found <= words(options), f"`{name}` should be a list of some of these: {listed}.")
    else:
        require(
            isinstance(found, str) and found in words(options), f"`{name}` should be one of these: {listed}."
        )


def can_predict(model: Any, name: str) -> Any:
    predict = getattr(model, "predict", model)
    require(callable(predict), f"`{name}` should be a function, or a fitted model with a method `predict`.")
    return predict


def predictions(model: Any, name: str, inputs: Any) -> Any:
    found = to_plain(can_predict(model, name)(inputs))
    array = np.asarray(found)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array if array.ndim else found


def panels(figure: Any, name: str) -> list[Any]:
    """The axes that show data."""
    figure = getattr(np.ravel(figure)[0] if isinstance(figure, np.ndarray) else figure, "figure", None)
    require(
        hasattr(figure, "get_axes"), f"`{name}` should be a figure, as from `{name}, ax = plt.subplots()`."
    )
    found = [axes for axes in figure.get_axes() if axes.has_data() and axes.get_label() != "<colorbar>"]
    require(found, f"Nothing is drawn in `{name}`.")
    return found


def points(figure: Any, name: str) -> list[np.ndarray]:
    """For each panel, the (x, y) of all its points, corners of lines and tops of bars, or else its image."""
    found = []
    for axes in panels(figure, name):
        parts = [line.get_xydata() for line in axes.lines if line.get_transform() is axes.transData]
        parts += [
            each.get_offsets() for each in axes.collections if each.get_offset_transform() is axes.transData
        ]
        for bars in (each for each in axes.containers if hasattr(each, "patches")):
            is_flat = bars.orientation == "horizontal"
            parts += [
                [
                    (b.get_width(), b.get_center()[1]) if is_flat else (b.get_center()[0], b.get_height())
                    for b in bars
                ]
            ]
        drawn = np.concatenate(
            [np.empty((0, 2)), *(np.asarray(part, float).reshape(-1, 2) for part in parts)]
        )
        rough = drawn.astype(np.float32)
        drawn = drawn[np.unique(rough, axis=0, return_index=True)[1]]
        found.append(np.asarray(axes.images[0].get_array(), float) if axes.images else drawn)
    return found


def labels(figure: Any, name: str) -> list[dict[str, str]]:
    return [
        {"x label": words(axes.get_xlabel()), "y label": words(axes.get_ylabel())}
        for axes in panels(figure, name)
    ]


def has_labels(figure: Any, name: str) -> None:
    """Panels may share theirs."""
    found, whole = labels(figure, name), panels(figure, name)[0].figure
    for axis, shared in {"x": whole.get_supxlabel(), "y": whole.get_supylabel()}.items():
        require(
            shared or any(each[f"{axis} label"] for each in found),
            f"The {axis} axis of `{name}` has no label.",
        )


def limits(figure: Any, name: str) -> list[dict[str, Any]]:
    return [
        {"x limits": np.array(axes.get_xlim()), "y limits": np.array(axes.get_ylim())}
        for axes in panels(figure, name)
    ]

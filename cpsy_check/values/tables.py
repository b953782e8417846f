"""pandas' tables and series: as plain parts, and compared with their labels. pandas loads only once one is met."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from cpsy_check import Wrong

Parts = dict[str, Any]


def is_table(value: Any) -> bool:
    """A DataFrame or a Series."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def kind_of(table: Any) -> str:
    return "a DataFrame" if table.ndim == 2 else "a Series"


def to_parts(table: Any, to_plain: Callable[[Any], Any]) -> Parts:
    import pandas as pd

    def item(value: Any) -> Any:
        if value is pd.NA or value is pd.NaT:
            return None
        is_named_by_text = hasattr(value, "isoformat") or isinstance(value, pd.Period | pd.Interval)
        return str(value) if is_named_by_text else to_plain(value)

    def column(values: Any) -> Parts:
        dtype = values.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            codes = np.array(values.array.codes)
            return {"codes": codes, "categories": column(dtype.categories), "ordered": bool(dtype.ordered)}
        if dtype.kind in "mM":
            zone = getattr(dtype, "tz", None)
            times = (values.array.tz_convert(None) if zone else values).to_numpy()
            return {"ticks": times.view("i8"), "unit": times.dtype.str, "zone": str(zone or "")}
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            return {"items": to_plain(values.to_numpy())}
        return {"items": [item(each) for each in values.tolist()]}

    def labels(index: Any) -> Parts:
        levels = [column(index.get_level_values(level)) for level in range(index.nlevels)]
        return {"levels": levels, "names": list(map(item, index.names))}

    if table.ndim == 1:
        return {"rows": labels(table.index), "name": item(table.name), "data": [column(table)]}
    data = [column(values) for _, values in table.items()]
    return {"rows": labels(table.index), "columns": labels(table.columns), "data": data}


def from_parts(parts: Parts) -> Any:
    """The parts may be a worker's."""
    import pandas as pd

    def column(part: Parts) -> Any:
        if "codes" in part:
            return pd.Series(
                pd.Categorical.from_codes(part["codes"], column(part["categories"]), part["ordered"])
            )
        if "ticks" in part:
            if np.dtype(part["unit"]).kind not in "mM":
                raise ValueError
            times = pd.Series(part["ticks"].view(part["unit"]))
            return times.dt.tz_localize("UTC").dt.tz_convert(part["zone"]) if part["zone"] else times
        return pd.Series(part["items"])

    def labels(part: Parts) -> Any:
        levels = [pd.Index(column(level), tupleize_cols=False) for level in part["levels"]]
        index = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else levels[0]
        return index.set_names(part["names"])

    rows, data = labels(parts["rows"]), list(map(column, parts["data"]))
    if any(len(each) != len(rows) for each in data):
        raise ValueError
    if "columns" not in parts:
        return data[0].set_axis(rows).rename(parts["name"] if not isinstance(parts["name"], dict) else None)
    table = pd.DataFrame(dict(enumerate(data)), index=pd.RangeIndex(len(rows)))
    return table.set_axis(rows).set_axis(labels(parts["columns"]), axis=1)


def aligned(got: Any, expected: Any, where: str) -> Any:
    """`got` with its rows and columns in the order of `expected`. Raises Wrong if it has others."""
    if expected.ndim == 2:
        got = got.iloc[:, _positions(got.columns, expected.columns, f"{where} has", "column")]
    if len(got) != len(expected):
        raise Wrong(f"{where} should have {len(expected)} rows, but it has {len(got)}.")
    is_numbered = expected.index.names == [None] and expected.index.tolist() == list(range(len(expected)))
    if (
        is_numbered and expected.ndim == 2 and expected.shape[1] > 1
    ):  # only its content says which row is which
        as_it_is = got.set_axis(expected.index)
        return as_it_is if _are_equal(as_it_is, expected, 1e-9, 0) else _by_content(got, expected, False)
    rows = _positions(got.index, expected.index, f"{where} has", "row")
    return (
        got.iloc[rows].set_axis(expected.index)
        if expected.index.is_unique
        else _by_content(got, expected, True)
    )


def _texts(labels: Any) -> list[Any]:
    return [None if label != label else label for label in labels.tolist()]  # NaN is one label


def _positions(got: Any, expected: Any, start: str, thing: str) -> list[int]:
    places: dict[Any, list[int]] = {}
    try:
        for place, label in enumerate(_texts(got)):
            places.setdefault(label, []).append(place)
    except TypeError:
        raise Wrong(f"{start} a list as the label of a {thing}.") from None
    found = []
    for label in _texts(expected):
        if not places.get(label):
            advice = " Is that a column of yours, where it should be the index?" * (
                thing == "row" and got.tolist() == list(range(len(got)))
            )
            raise Wrong(f"{start} no {thing} labelled {label!r}.{advice}")
        found.append(places[label].pop(0))
    if extra := [label for label, left in places.items() if left]:
        raise Wrong(f"{start} a {thing} that was not asked for: {repr(extra[0])[:60]}.")
    return found


def _by_content(got: Any, expected: Any, with_labels: bool) -> Any:
    import pandas as pd

    def order(table: Any) -> np.ndarray:
        columns = [values for _, values in pd.DataFrame(table).items()]
        is_float = [values.dtype.kind == "f" for _, values in pd.DataFrame(expected).items()]
        keys = [list(map(str, table.index))] if with_labels else []
        for _, values in sorted(zip(is_float, columns), key=lambda pair: pair[0]):
            keys.append(
                [
                    f"{each + 0.0:.6g}" if isinstance(each, float) and each % 1 else _whole(each)
                    for each in values.tolist()
                ]
            )
        return np.array(sorted(range(len(table)), key=list(zip(*keys)).__getitem__), dtype=int)

    return got.iloc[order(got)[np.argsort(order(expected))]].set_axis(expected.index)


def _whole(value: Any) -> str:
    return str(int(value)) if isinstance(value, int | float) else "nan" if value is None else str(value)


def _are_equal(got: Any, expected: Any, rtol: float, atol: float) -> bool:
    """Of two with the same labels. How a column is stored does not matter."""
    import pandas as pd

    def bare(values: Any) -> Any:
        values = values.reset_index(drop=True).rename(None)
        return values if values.dtype.kind in "iuf" else values.astype(object).where(values.notna(), np.nan)

    for (_, ours), (_, theirs) in zip(pd.DataFrame(got).items(), pd.DataFrame(expected).items()):
        is_exact = theirs.dtype.kind in "biu"
        try:
            pd.testing.assert_series_equal(
                bare(ours),
                bare(theirs),
                check_dtype=False,
                check_exact=False,
                rtol=0 if is_exact else rtol,
                atol=1e-9 if is_exact else atol,
            )
        except (AssertionError, TypeError, ValueError):
            return False
    return True


def first_difference(got: Any, expected: Any, rtol: float, atol: float) -> tuple[str, Any, Any] | None:
    """Of two aligned tables: the place in words, what is there, and what should be."""
    pairs = [("", got, expected)]
    if expected.ndim == 2:
        pairs = [
            (f", column {name!r}", got.iloc[:, n], expected.iloc[:, n])
            for n, name in enumerate(expected.columns)
        ]
    for column, ours, theirs in pairs:
        if not _are_equal(ours, theirs, rtol, atol):
            low, high = 0, len(theirs)
            while high - low > 1:
                middle = (low + high) // 2
                is_right = _are_equal(ours.iloc[low:middle], theirs.iloc[low:middle], rtol, atol)
                low, high = (middle, high) if is_right else (low, middle)
            return f"row {_texts(theirs.index)[low]!r}{column}", ours.iloc[low], theirs.iloc[low]
    return None


def out_of_order(got: Any, expected: Any, rtol: float, atol: float) -> str:
    """Of two that are equal once aligned: "rows", "columns", or nothing."""
    if isinstance(expected, dict | list | tuple):
        keys = expected if isinstance(expected, dict) else range(len(expected))
        return next(filter(None, (out_of_order(got[key], expected[key], rtol, atol) for key in keys)), "")
    if not is_table(expected):
        return ""
    if expected.ndim == 2 and _texts(got.columns) != _texts(expected.columns):
        return "columns"
    is_numbered = expected.index.tolist() == list(range(len(expected)))
    has_its_labels = is_numbered or _texts(got.index) == _texts(expected.index)
    return "" if has_its_labels and _are_equal(got, expected, rtol, atol) else "rows"

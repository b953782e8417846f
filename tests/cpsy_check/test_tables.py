"""Tables, sets and keys: through the encoding that crosses from a worker, and then the comparison."""

import numpy as np
import pandas as pd
import pytest

from cpsy_check.values import plain, tables
from cpsy_check.values.compare import WrongForm, conform, difference, same

PRICES = pd.Series([3.5, 4.25, 2.0], index=["mint", "plum", "lime"])
SALES = pd.DataFrame({"flavour": ["mint", "plum", "lime"], "price": [3.5, 4.25, 2.0], "sold": [1, 2, 2]})
TWICE = pd.DataFrame({"a": [1.0, 2.0, 3.0], "b": [4, 5, 6]}, index=["x", "x", "y"])


def sent(value):
    return plain.loads(plain.dumps(plain.to_plain(value)))


@pytest.mark.parametrize(
    "table",
    [
        PRICES,
        SALES,
        TWICE,
        SALES.iloc[:0][["price"]],
        SALES.groupby(["sold", "flavour"]).agg({"price": ["min", "max"]}),
        pd.DataFrame(
            {"day": pd.date_range("2026-03-01", periods=2), "wait": pd.to_timedelta([1, None], "h")}
        ),
        pd.Series([1.0, np.nan], index=pd.date_range("2026-03-07", periods=2, tz="America/New_York")),
        pd.Series(pd.Categorical(["low", None], ["low", "high"], ordered=True)),
    ],
)
def test_a_table_arrives_as_pandas_had_it(table):
    check = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    check(sent(table), table, check_freq=False, check_index_type=False)
    assert same(sent(table), sent(table))


@pytest.mark.parametrize(
    ("got", "right"),
    [
        (PRICES.sort_index(), PRICES),
        (PRICES.astype("float32").rename("cost"), PRICES),
        (SALES[["sold", "price", "flavour"]], SALES),
        (SALES.sort_values("price"), SALES),
        (SALES.sort_values("price").reset_index(drop=True), SALES),
        (SALES.astype({"flavour": "category", "sold": float}), SALES),
        (SALES.astype({"sold": "Int64"}), SALES),
        (TWICE.iloc[::-1], TWICE),
        (PRICES, PRICES.to_numpy()),
        (PRICES, PRICES.to_dict()),
        ({(np.int64(1), 2): 0.5}, {(1, 2): 0.5}),
        ({np.int64(3), 1}, {1, 3}),
    ],
)
def test_what_is_the_same_table(got, right):
    assert same(sent(got), sent(right), 1e-4, 1e-6)


@pytest.mark.parametrize(
    ("got", "right", "message"),
    [
        (PRICES.set_axis(["plum", "mint", "lime"]), PRICES, "row 'mint' is 4.25, but should be 3.5"),
        (SALES.assign(price=[4.25, 3.5, 2.0]), SALES, "row 0, column 'price' is 4.25"),
        (SALES.assign(sold=[1, 2, 2.0001]), SALES, "column 'sold'"),
        (SALES.assign(price=[3.5, None, 2.0]), SALES, "row 1, column 'price' is nan"),
        (TWICE.set_axis(["x", "y", "x"]), TWICE, "column 'a'"),
        (PRICES.reset_index(drop=True), PRICES, "no row labelled 'mint'. Is that a column"),
        (SALES.drop(columns="sold"), SALES, "no column labelled 'sold'"),
        (SALES.assign(more=1), SALES, "a column that was not asked for: 'more'"),
        (SALES.iloc[:2], SALES, "should have 3 rows, but it has 2"),
        (PRICES.to_numpy(), PRICES, "should be a Series, but it is an array"),
        (PRICES.to_frame(), PRICES, "should be a Series, but it is a DataFrame"),
        ({1, 2}, {1, 3}, "lacks 1 of the right items"),
    ],
)
def test_what_is_another_table(got, right, message):
    try:
        said = difference(conform(sent(got), sent(right)), sent(right), 1e-4, 1e-6)
    except WrongForm as wrong:
        said = str(wrong)
    assert message in said


def test_order_is_told_apart_when_the_author_asks():
    by_price = SALES.sort_values("price").reset_index(drop=True)
    assert tables.out_of_order(SALES, by_price, 0, 0) == "rows"
    assert tables.out_of_order(by_price.iloc[:, ::-1], by_price, 0, 0) == "columns"
    assert not tables.out_of_order(SALES.sort_values("price"), by_price, 0, 0)


@pytest.mark.parametrize(
    "damage", [(b'"rows"', b'"other"'), (b'"lime"]', b'"lime", "more"]'), (b'"levels": [', b'"levels": [3, ')]
)
def test_a_damaged_table_is_not_plain(damage):
    with pytest.raises(plain.NotPlain):
        plain.loads(plain.dumps(PRICES).replace(*damage))

"""Tables from each library, and the meaning of their column types."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from motley import Motley

SIZES = ["xs", "big", "huge"]


class ArrowStream:
    """An object that implements only the Arrow PyCapsule interface."""

    def __init__(self, frame):
        self.table = pa.table(frame)

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__(requested_schema)


@pytest.mark.parametrize(
    "convert",
    [
        pa.table,
        pa.RecordBatch.from_pandas,
        pl.from_pandas,
        ArrowStream,
        lambda frame: frame.to_numpy(),
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: frame.to_records(index=False),
        lambda frame: frame.to_dict("list"),
    ],
)
def test_other_tables_give_arrays_with_labels_of_pandas(penguins, convert):
    penguins.columns = [f"x{index}" for index in range(penguins.shape[1])]
    table, expected = convert(penguins), Motley().fit_predict(penguins).tolist()
    model = Motley().fit(table)
    assert isinstance(model.labels_, np.ndarray)
    assert model.labels_.tolist() == model.predict(table).tolist() == expected


def describe_column(table):
    return Motley(2, method="gower").fit(table).columns_.loc["value"]


def repeat_values(values, dtype=None):
    return pd.Series(list(values) * 20, dtype=dtype)


@pytest.mark.parametrize(
    ("values", "expected_type"),
    [
        (repeat_values([10, 250, 3000], "category"), "category"),
        (repeat_values([0.5, 1.5, 7.0], "category"), "category"),
        (repeat_values(["10", "250", "3000"], "category"), "category"),
        (repeat_values([True, False, True], "category"), "category"),
        (repeat_values(pd.date_range("2020", periods=3), "category"), "category"),
        (repeat_values([True, False, True]), "category"),
        (repeat_values([True, False, None], "boolean"), "category"),
        (repeat_values([10, 250, None], "Int64"), "number"),
        (repeat_values([0.5, 2.5, None], "Float32"), "number"),
        (repeat_values([0.5, 2.5, None], "float16"), "number"),
        (repeat_values([10, 250, None], "int64[pyarrow]"), "number"),
        (repeat_values([10, 250, None], pd.SparseDtype(float)), "number"),
        (repeat_values([decimal.Decimal("1.5"), decimal.Decimal(7), None]), "number"),
        (repeat_values(["a", "b", None], "string"), "category"),
        (repeat_values(["a", 1, None], object), "category"),
        (repeat_values(pd.to_datetime(["2020-01-05", "2021-03-04", None])), "date"),
        (repeat_values(pd.date_range("2020", periods=3, tz="Asia/Tokyo")), "date"),
        (repeat_values(pd.period_range("2020-01", periods=3, freq="M")), "date"),
        (repeat_values([datetime.date(2020, 1, day) for day in (1, 5, 9)]), "date"),
        (repeat_values(pd.to_timedelta(["1h", "3D", None])), "duration"),
    ],
)
def test_pandas_type_keeps_meaning(values, expected_type):
    column = describe_column(pd.DataFrame({"value": values, "x": np.arange(60) / 7}))
    assert (column["type"], column["used"]) == (expected_type, True)
    assert column["missing"] == values.isna().sum()


@pytest.mark.parametrize("levels", [SIZES, [30, 10, 20], [1, 5, 20], [-1.5, 0.5, 2.5]])
def test_pandas_ordered_categorical_keeps_order(levels):
    values = pd.Categorical(levels[::-1] * 20, categories=levels, ordered=True)
    column = describe_column(pd.DataFrame({"value": values}))
    assert (column["type"], column["levels"]) == ("ordered", list(map(str, levels)))


def test_intervals_keep_order():
    values = pd.cut(np.arange(60, 0, -1), [0, 5, 10, 100])
    column = describe_column(pd.DataFrame({"value": values}))
    assert column["levels"] == ["(0, 5]", "(5, 10]", "(10, 100]"]


def test_polars_enum_is_ordered_and_categorical_is_not():
    values = pl.DataFrame({"value": SIZES[::-1] * 20})
    column = describe_column(values.cast(pl.Enum(SIZES)))
    assert (column["type"], column["levels"]) == ("ordered", SIZES)
    assert describe_column(values.cast(pl.Categorical))["type"] == "category"


def test_floats_keep_all_digits():
    values = 1 + np.repeat([0, 1e-13], [30, 20])
    assert Motley(2).fit_predict(values[:, None]).tolist() == [0] * 30 + [1] * 20


def test_masked_cells_are_missing(frame):
    values = np.ma.masked_greater(frame[["height", "width"]].to_numpy(), 120)
    assert Motley(2).fit(values).columns_["missing"].tolist() == [30, 0]


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(180, name="key"),
        pd.Index([1, "a", 2.5] * 60, name="key"),
        pd.CategoricalIndex(pd.cut(range(180), 3), name="key"),
        pd.MultiIndex.from_product([range(90), ["a", "b"]], names=["key", "wave"]),
    ],
)
def test_named_index_is_not_clustered(frame, expected_labels, index):
    model = Motley().fit(frame.set_axis(index))
    assert model.labels_.index.equals(index)
    assert model.labels_.tolist() == expected_labels
    assert model.columns_.query("used").index.tolist() == list(frame)


def test_fit_leaves_input_unchanged(frame):
    frame["mixed"] = pd.Series(["a", 1] * 90, dtype=object)
    frame.columns = [0, 1, 2, 3]
    original = frame.copy()
    Motley(2).fit(frame, sample_weight=np.ones(len(frame)))
    pd.testing.assert_frame_equal(frame, original)

"""Parquet output of the command line and the package, read back by pyarrow."""

import datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from motley import Motley
from support import REPOSITORY, SAMPLES, read_labels, run_cli

CASES = REPOSITORY / "tests/cases"
TEXT_TABLE = """\
count;price;zip;flag;day;moment;zoned;amount;note;cluster
1;1,5;01234;TRUE;31.01.2020;2020-01-31 10:30:00;2020-01-31T10:30+01:00;5 kg;=1+1;7
999;NA;01234;false;01.02.1850;2020-02-01 11:00:05;2020-01-31T11:30+01:00;6 kg;;7
;1.234,5;55555;;;;;;café;8
9007199254740993;9,0;55555;TRUE;03.02.2020;2020-02-02 00:00:00;;7 kg;b;8
"""


@pytest.mark.parametrize(
    "path", sorted(CASES.glob("*/*.parquet")), ids=lambda path: path.name
)
def test_parquet_input_keeps_types_and_values(path, tmp_path):
    for name in ["out.parquet", "out.csv"]:
        run_cli("cluster", path, "--k", 2, "--names", "--out", tmp_path / name)
    expected, output = pq.read_table(path), pq.read_table(tmp_path / "out.parquet")
    assert output.column_names == [*expected.column_names, "cluster", "group_name"]
    assert output.select(expected.column_names).schema == expected.schema
    for name in expected.column_names:
        # NaN differs from itself, but its text does not.
        assert output[name].equals(expected[name]) or (
            repr(output[name].to_pylist()) == repr(expected[name].to_pylist())
        )
    assert output["cluster"].to_pandas().fillna(0).tolist() == [
        label + 1 for label in read_labels(tmp_path / "out.csv")
    ]


def test_text_input_gets_lossless_types(tmp_path):
    (tmp_path / "table.csv").write_text(TEXT_TABLE)
    run_cli(
        "cluster", tmp_path / "table.csv", "--k", 2, "--out", tmp_path / "o.parquet"
    )
    output = pq.read_table(tmp_path / "o.parquet")
    date, moment = datetime.date, datetime.datetime
    assert output.drop_columns("cluster").to_pydict() == {
        "count": [1, 999, None, 9007199254740993],
        "price": [1.5, None, 1234.5, 9.0],
        "zip": ["01234", "01234", "55555", "55555"],
        "flag": [True, False, None, True],
        "day": [date(2020, 1, 31), date(1850, 2, 1), None, date(2020, 2, 3)],
        "moment": [
            moment(2020, 1, 31, 10, 30),
            moment(2020, 2, 1, 11, 0, 5),
            None,
            moment(2020, 2, 2),
        ],
        "zoned": ["2020-01-31T10:30+01:00", "2020-01-31T11:30+01:00", None, None],
        "amount": ["5 kg", "6 kg", None, "7 kg"],
        "note": ["=1+1", None, "café", "b"],
        "cluster_previous": [7, 7, 8, 8],
    }
    assert output["cluster"].type == output["count"].type == pa.int64()


def test_stata_input_keeps_dates_and_numbers(tmp_path, frame):
    frame["day"] = pd.date_range("2020-01-01", periods=len(frame))
    frame.to_stata(tmp_path / "a.dta", write_index=False, convert_dates={"day": "td"})
    run_cli("cluster", tmp_path / "a.dta", "--out", tmp_path / "out.parquet")
    output = pq.read_table(tmp_path / "out.parquet").drop_columns("cluster")
    assert output.to_pydict() == frame.assign(day=frame["day"].dt.date).to_dict("list")


def test_row_groups_and_conflicting_name(frame, expected_labels, tmp_path):
    frame["cluster"] = pd.Categorical(["b", "a"] * 90, ["b", "a"], ordered=True)
    table, out, model = (
        tmp_path / name for name in ["a.parquet", "b.parquet", "m.json"]
    )
    frame.to_parquet(table, row_group_size=50, compression="zstd")
    expected = frame.rename(columns={"cluster": "cluster_previous"})
    for arguments in [
        ("cluster", table, "--k", 3, "--ignore", "cluster", "--save", model),
        ("assign", model, table),
    ]:
        run_cli(*arguments, "--out", out)
        pd.testing.assert_frame_equal(pd.read_parquet(out).iloc[:, :4], expected)
        assert (pl.read_parquet(out)["cluster"] - 1).to_list() == expected_labels


def test_aggregated_rows_and_edited_tags(tmp_path):
    orders = SAMPLES / "invented-orders.csv"
    entity = next(name for name in pd.read_csv(orders) if "customer" in name.lower())
    for name in ["out.parquet", "out.csv"]:
        flags = ("--per", entity, "--k", 2, "--edit", "split 1", "--out")
        run_cli("cluster", orders, *flags, tmp_path / name)
    output = pd.read_parquet(tmp_path / "out.parquet")
    assert set(output["cluster"].dropna()) == {"1a", "1b", "2"}
    expected = pd.read_csv(tmp_path / "out.csv")
    pd.testing.assert_frame_equal(output, expected, check_dtype=False, atol=1e-3)


def test_export_keeps_pandas_types_and_named_index(frame, tmp_path):
    frame = frame.assign(
        color=frame["color"].astype("category"),
        count=pd.array([1, None, 3] * 60, "Int16"),
        moment=pd.date_range("2020", periods=len(frame), tz="Europe/Berlin"),
    ).set_axis(pd.Index(range(500, 680), name="key").astype(str))
    model = Motley(3, columns=["height", "width"]).fit(frame)
    model.export(tmp_path / "out.parquet")
    expected = frame.assign(cluster=model.labels_ + 1)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), expected)

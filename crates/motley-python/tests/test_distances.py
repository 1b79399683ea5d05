"""Gower's distance, against R's `daisy` and the formula."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from motley import gower_distances
from support import REPOSITORY, SHARED, needs_shared


def assert_matches_daisy(frame, expected):
    distances = gower_distances(frame)
    mean = distances[np.triu_indices(len(frame), 1)].mean(dtype=float)
    assert distances[0, 1:6] == pytest.approx(expected["row_1_to_rows_2_6"], abs=1e-6)
    assert mean == pytest.approx(expected["mean_distance"], abs=1e-6)


def test_penguins_match_daisy(penguins):
    path = REPOSITORY / "tests/clustering/penguins-exact.json"
    frame = penguins.dropna().drop(columns=["species", "year"])
    assert_matches_daisy(frame, json.loads(path.read_text())["gower"])


@needs_shared
@pytest.mark.parametrize(
    "name", ["article/heart", "article/fifa", "labelled/credit-approval"]
)
def test_reference_tables_match_daisy(name):
    path = SHARED / f"data/{name}.csv"
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""]).iloc[:, :-1]
    expected = json.loads((SHARED / "reference/exact.json").read_text())
    assert_matches_daisy(frame, expected[path.stem]["gower"])


def test_each_type_follows_formula():
    frame = pd.DataFrame(
        {
            "id": [1, 2, 5],
            "constant": [7.0, 7.0, 7.0],
            "day": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-11"]),
            "grade": pd.Categorical(["c", "b", "z"], list("cbaz"), ordered=True),
            "code": pd.Categorical([10, 10, 11]),
            "word": ["NA", "na", None],
            "flag": [True, False, False],
        }
    )
    expected = [
        0,
        (1 / 4 + 0 + 3 * 1 / 10 + 1 / 3 + 0 + 1 + 1) / 9,
        (1 + 0 + 3 * 1 + 1 + 1 + 1) / 8,
    ]
    assert gower_distances(frame, weights={"day": 3})[0] == pytest.approx(expected)


def test_rows_with_no_common_column_are_nan():
    frame = pl.DataFrame({"a": [1.0, None, 3.0], "b": [None, "x", "x"], "c": None})
    expected = [[0, np.nan, 1], [np.nan, 0, 0], [1, 0, 0]]
    np.testing.assert_array_equal(gower_distances(frame), expected)


def test_two_tables_give_block_of_joint_matrix(penguins):
    penguins["island"] = penguins["island"].astype("category")
    first, second = penguins[:100], penguins[100:].iloc[:, ::-1]
    expected = gower_distances(penguins)[:100, 100:]
    np.testing.assert_array_equal(gower_distances(first, second), expected)
    with pytest.raises(ValueError, match="sex"):
        gower_distances(first, second.drop(columns="sex"))

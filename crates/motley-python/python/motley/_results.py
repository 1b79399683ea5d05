"""Converts the core's results to NumPy arrays and pandas objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

if TYPE_CHECKING:
    from motley._native import Entities, RowLabels

Labels: TypeAlias = "NDArray[np.int64] | pd.Series[int]"
Probabilities: TypeAlias = NDArray[np.float64] | pd.DataFrame


def build_labels(labels: RowLabels, index: pd.Index[Any] | None) -> Labels:
    """Return `labels` as a Series if the rows have an index, or else as an array."""
    values = np.frombuffer(labels["values"], dtype=np.int64).copy()
    index = _select_index(labels["entities"], index)
    return values if index is None else pd.Series(values, index, name="cluster")


def build_probabilities(
    cells: bytes,
    cluster_count: int,
    entities: Entities | None,
    index: pd.Index[Any] | None,
) -> Probabilities:
    """Return `cells` as a DataFrame if the rows have an index, or else as an array."""
    values = np.frombuffer(cells, dtype=np.float32).astype(np.float64)
    matrix = values.reshape(-1, cluster_count)
    # The core normalizes in single precision.
    matrix /= matrix.sum(axis=1, keepdims=True)
    index = _select_index(entities, index)
    if index is None:
        return matrix
    return pd.DataFrame(matrix, index, pd.RangeIndex(cluster_count, name="cluster"))


def build_cluster_table(summary: Any) -> pd.DataFrame:
    """Return one row for each cluster of `summary`."""
    rows = [
        {key: group[key] for key in ("tag", "name", "size", "share")}
        | {
            "stability": np.nan if group["stability"] is None else group["stability"],
            "rule": group["rule"] and group["rule"]["text"],
            "features": [feature["text"] for feature in group["traits"]],
        }
        for group in summary["cluster"]["groups"]
    ]
    return pd.DataFrame(rows, pd.Index(summary["labels"], name="cluster"))


def build_profile_table(summary: Any) -> pd.DataFrame:
    """Return one row for each statistic of each column, and one column per cluster."""
    rows = summary["profiles"]
    return pd.DataFrame(
        [[np.nan if cell is None else cell for cell in row["values"]] for row in rows],
        index=pd.MultiIndex.from_tuples(
            [(row["column"], row["statistic"]) for row in rows],
            names=["column", "statistic"],
        ),
        columns=pd.Index([*summary["labels"], "all"], name="cluster"),
    )


def build_column_table(summary: Any) -> pd.DataFrame:
    """Return one row for each column of the table."""
    importances = {
        column["name"]: column["importance"] for column in summary["cluster"]["columns"]
    }
    keys = ["name", "type", "used", "missing", "weight", "levels", "reason", "left_out"]
    table = pd.DataFrame(summary["columns"]["columns"], columns=keys)
    table.insert(3, "importance", table["name"].map(importances))
    return table.set_index("name").rename_axis("column")


def build_alternative_table(summary: Any) -> pd.DataFrame:
    """Return one row for the default solution and for each alternative."""
    keys = ["name", "k", "sizes", "reproducibility", "basis", "leading_columns"]
    return _index_by_method(summary["cluster"]["alternatives"], keys)


def build_score_table(summary: Any, has_truth: bool) -> pd.DataFrame:
    """Return one row of scores for each method that ran."""
    methods = [summary["cluster"]["recommended"], *summary["cluster"]["methods"]]
    methods = [method for method in methods if method is not None]
    scores = ["ari", "ami"] if has_truth else []
    scores += ["silhouette", "davies_bouldin", "calinski_harabasz", "seconds"]
    errors = ["error"] if any("error" in method for method in methods) else []
    table = _index_by_method(methods, ["name", "k", *scores, *errors])
    return table.astype(dict.fromkeys(scores, float))


def _index_by_method(rows: list[Any], keys: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=keys)
    table = table.rename(columns={"name": "method", "k": "n_clusters"})
    return table.set_index("method")


def _select_index(
    entities: Entities | None, index: pd.Index[Any] | None
) -> pd.Index[Any] | None:
    if entities is None:
        return index
    name, identifiers = entities
    return pd.Index(identifiers, name=name)

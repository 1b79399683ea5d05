"""Compares the clustering methods on one table."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from motley._estimator import Motley
from motley._native import Analysis
from motley._parameters import (
    append_weights,
    convert_parameters,
    convert_thread_count,
    list_names,
)
from motley._results import build_score_table
from motley._tables import InputTable, convert_table


def compare(
    X: Any,
    n_clusters: int | tuple[int, int] | None = None,
    *,
    labels: Any = None,
    methods: Sequence[str] | None = None,
    sample_weight: Any = None,
    **parameters: Any,
) -> pd.DataFrame:
    """Run every method on `X`, and return their scores.

    Parameters
    ----------
    X : table
        Any input that `Motley.fit` accepts.
    n_clusters : int or (int, int), optional
        The number of clusters, or the inclusive range to select it from.
    labels : array-like of shape (n_samples,) or str, optional
        The known classes, or the name of the column that holds them. They are only
        scored against, and never affect the clusters.
    methods : list of str, optional
        The methods to run. The default is the recommendation and all fourteen.
    sample_weight : array-like of shape (n_samples,), optional
        Survey weights.
    **parameters
        Any other parameter of `Motley`, except `method`.

    Returns
    -------
    DataFrame
        One row for each method, with `n_clusters`, `silhouette`, `davies_bouldin`,
        `calinski_harabasz` and `seconds`, and with `labels` also `ari` and `ami`. If a
        method fails, the column `error` has the reason.
    """
    if "method" in parameters:
        raise TypeError("compare() takes `methods`, a list, and not `method`")
    estimator = Motley(n_clusters, **parameters)
    arguments = convert_parameters(estimator.get_params(deep=False))
    arguments |= {"methods": list_names("methods", methods), "is_comparison": True}
    table = convert_table(X, min_row_count=2)
    table, arguments["weight_column"] = append_weights(table, sample_weight)
    table, arguments["truth_column"] = _append_classes(table, labels)
    thread_count = convert_thread_count(estimator.n_jobs)
    analysis = Analysis.from_table(table.encode(), arguments, thread_count)
    summary = analysis.compute_summary(needs_alternatives=False, needs_k_sweep=False)
    return build_score_table(json.loads(summary), has_truth=labels is not None)


def _append_classes(table: InputTable, labels: Any) -> tuple[InputTable, str | None]:
    """Return `table` with a column of the known classes, and its name."""
    if labels is None or isinstance(labels, str):
        return table, labels
    classes = np.asarray(labels, dtype=object)
    if classes.shape != (table.arrow.num_rows,):
        raise ValueError(
            f"labels has shape {classes.shape}, expected {(table.arrow.num_rows,)}"
        )
    # Generated names, so that no class is read as a missing value or merged.
    codes, levels = pd.factorize(classes)
    names = pa.array([f"class {code}" for code in range(len(levels))], pa.string())
    return table.append_column(
        "known_class", names.take(pa.array(codes, mask=codes < 0))
    )

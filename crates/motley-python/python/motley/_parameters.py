"""Checks the types of the estimator's parameters, and converts them for the core.

The core checks the values, such as the names of columns and methods.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from motley._tables import InputTable

MAX_SEED = 2**64 - 1


def convert_parameters(parameters: Mapping[str, Any]) -> dict[str, object]:
    """Convert the result of `Motley.get_params` to the core's `Parameters`."""
    method, columns = parameters["method"], parameters["columns"]
    _check_type("method", method, str | None, "a method name")
    _check_type("plain", parameters["plain"], bool | np.bool_, "True or False")
    target = parameters["target"]
    _check_type("target", target, str | Integral | None, "a column name")
    column_names = None if columns is None else list_names("columns", columns)
    if column_names == []:
        raise ValueError(f"columns must name at least one column, got {columns!r}")
    return {
        "settings": _read_settings(parameters["settings"]),
        "n_clusters": _format_cluster_count(parameters["n_clusters"]),
        "methods": None if method is None else [method],
        "is_comparison": False,
        "seed": _convert_seed(parameters["random_state"]),
        "columns": column_names,
        "ignore": list_names("ignore", parameters["ignore"]),
        "outcomes": list_names("outcomes", parameters["outcomes"]),
        "target": None if target is None else str(target),
        "column_types": list_items("column_types", parameters["column_types"], str),
        "column_weights": list_items(
            "column_weights", parameters["column_weights"], Real
        ),
        "min_cluster_size": _format_cluster_size(parameters["min_cluster_size"]),
        "plain": bool(parameters["plain"]),
        "method_params": [
            (name.replace("_", "-"), str(value))
            for name, value in list_items(
                "method_params", parameters["method_params"], object
            )
        ],
        "weight_column": None,
        "truth_column": None,
    }


def convert_thread_count(n_jobs: Any) -> int | None:
    """Return the number of threads for `n_jobs`, or None for one per core."""
    _check_type("n_jobs", n_jobs, Integral | None, "an integer")
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0")
    if n_jobs is None or n_jobs == -1:
        return None
    # As in joblib, -2 means all cores but one.
    return (
        int(n_jobs) if n_jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + int(n_jobs))
    )


def append_weights(
    table: InputTable, sample_weight: Any
) -> tuple[InputTable, str | None]:
    """Return `table` with a column of `sample_weight`, and the name of that column."""
    if sample_weight is None:
        return table, None
    try:
        weights = np.asarray(sample_weight, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample_weight must be numeric: {error}") from error
    expected_shape = (table.arrow.num_rows,)
    if weights.ndim == 0:
        weights = np.full(expected_shape, weights)
    if weights.shape != expected_shape:
        raise ValueError(
            f"sample_weight has shape {weights.shape}, expected {expected_shape}"
        )
    for row in np.flatnonzero(~np.isfinite(weights) | (weights < 0))[:1]:
        raise ValueError(
            f"sample_weight has the value {weights[row]} at position {row}, but "
            "weights must be finite and not negative"
        )
    if not weights.any():
        raise ValueError("sample_weight must have a weight that is not zero")
    return table.append_column("sample_weight", pa.array(weights))


def list_names(parameter: str, names: Any) -> list[str]:
    """Return `names` as a list. A single name may be given without one."""
    _check_type(parameter, names, Iterable | None, "a list of names")
    if names is None:
        return []
    return [names] if isinstance(names, str) else [str(name) for name in names]


def list_items(parameter: str, items: Any, value_type: type) -> list[tuple[str, Any]]:
    """Return the items of a dict whose values must be instances of `value_type`."""
    _check_type(parameter, items, Mapping | None, "a dict")
    expected = "a number" if value_type is Real else "a string"
    for key, value in (items or {}).items():
        _check_type(f"{parameter}[{key!r}]", value, value_type, expected)
    return [(str(key), value) for key, value in (items or {}).items()]


def _check_type(parameter: str, value: Any, value_type: Any, expected: str) -> None:
    if not isinstance(value, value_type):
        raise TypeError(f"{parameter} must be {expected}, got {value!r}")


def _format_cluster_count(n_clusters: Any) -> str | None:
    if n_clusters is None:
        return None
    is_range = isinstance(n_clusters, tuple | list) and len(n_clusters) == 2
    bounds = n_clusters if is_range else [n_clusters]
    if not all(isinstance(bound, Integral) for bound in bounds):
        raise TypeError(
            f"n_clusters must be an integer or a (min, max) pair, got {n_clusters!r}"
        )
    if not 1 <= bounds[0] <= bounds[-1]:
        raise ValueError(
            f"n_clusters must be positive, and a pair ascending, got {n_clusters!r}"
        )
    return "..".join(map(str, bounds))


def _format_cluster_size(size: Any) -> str | None:
    _check_type("min_cluster_size", size, Real | None, "a row count or a fraction")
    if size is None:
        return None
    return str(size) if isinstance(size, Integral) else f"{100 * size:.12g}%"


def _convert_seed(random_state: Any) -> int | None:
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4), "little")
    _check_type("random_state", random_state, Integral | None, "an integer")
    if random_state is not None and not 0 <= random_state <= MAX_SEED:
        raise ValueError(
            f"random_state must be from 0 to 2**64 - 1, got {random_state}"
        )
    return None if random_state is None else int(random_state)


def _read_settings(settings: Any) -> str | None:
    _check_type(
        "settings", settings, Mapping | str | os.PathLike | None, "a dict or a path"
    )
    if settings is None:
        return None
    if isinstance(settings, Mapping):
        return json.dumps(dict(settings))
    return Path(settings).read_text(encoding="utf-8-sig")

"""Gower's distance between the rows of mixed tables."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from motley._native import GowerKernel
from motley._parameters import list_items
from motley._tables import InputTable, convert_table

# Python checks for Ctrl-C after each block of about this many distances.
BLOCK_SIZE = 1 << 22


def gower_distances(
    X: Any, Y: Any = None, *, weights: Mapping[str, float] | None = None
) -> NDArray[np.float32]:
    """Return Gower's distance between each row of `X` and each row of `Y`.

    The values are those of R's ``cluster::daisy(metric = "gower")``. Every column
    counts, according to its data type: numbers, dates, durations and the codes of an
    ordered categorical are divided by their range, and other columns either match or
    differ. A column that is missing in either row is skipped.

    Parameters
    ----------
    X : table
        Any input that `Motley.fit` accepts.
    Y : table, optional
        A table with the columns of `X`, which is the default. Ranges are taken over
        both tables.
    weights : dict, optional
        The weight of a column. The default is 1.

    Returns
    -------
    ndarray of shape (n_samples_X, n_samples_Y)
        Distances from 0 to 1, or NaN if two rows have no observed column in common.
    """
    table = convert_table(X)
    names, source_count = table.feature_names, table.arrow.num_rows
    arrow = table.arrow.select(names)
    if Y is not None:
        arrow = _concatenate_tables(arrow, convert_table(Y))
    columns = [_encode_column(name, arrow[name]) for name in names]
    prepared_table = InputTable(pa.table(columns, names), names, has_names=True)
    kernel = GowerKernel(prepared_table.encode(), _list_weights(weights, names))

    targets = (0 if Y is None else source_count, arrow.num_rows)
    distances = np.empty((source_count, targets[1] - targets[0]), dtype=np.float32)
    block_row_count = math.ceil(BLOCK_SIZE / distances.shape[1])
    for start in range(0, source_count, block_row_count):
        block = distances[start : start + block_row_count]
        cells = kernel.compute_distances((start, start + len(block)), targets)
        block[:] = np.frombuffer(cells, dtype=np.float32).reshape(block.shape)
    return distances


def _concatenate_tables(first: pa.Table, second: InputTable) -> pa.Table:
    """Append the rows of `second`, whose columns are matched by name."""
    if differences := set(first.column_names) ^ set(second.feature_names):
        raise ValueError(f"the columns {sorted(differences)} are not in both X and Y")
    tables = [first, second.arrow.select(first.column_names)]
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise TypeError(f"X and Y have different column types: {error}") from error


def _encode_column(name: str, column: pa.ChunkedArray) -> pa.Array:
    """Return numbers if the type of `column` has an order, or else level codes as text."""
    array = column.combine_chunks()
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    data_type = array.type
    if pa.types.is_nested(data_type):
        raise TypeError(f"column {name!r} has the unsupported type {data_type}")
    if pa.types.is_dictionary(data_type):
        return array.indices if data_type.ordered else array.indices.cast(pa.string())
    if pa.types.is_temporal(data_type):
        array = array.view(pa.int64() if data_type.bit_width == 64 else pa.int32())
    elif not (
        pa.types.is_integer(data_type)
        or pa.types.is_floating(data_type)
        or pa.types.is_decimal(data_type)
    ):
        # Codes keep apart the spellings that the core would merge into one level.
        return pc.dictionary_encode(array).indices.cast(pa.string())
    return array.cast(pa.float64(), safe=False)


def _list_weights(weights: Any, names: list[str]) -> list[float]:
    weights_by_name = dict(list_items("weights", weights, Real))
    for name, weight in weights_by_name.items():
        if name not in names:
            raise ValueError(f"weights names the unknown column {name!r}")
        if not 0 <= weight < math.inf:
            raise ValueError(
                f"weights[{name!r}] must be finite and not negative, got {weight}"
            )
    return [float(weights_by_name.get(name, 1)) for name in names]

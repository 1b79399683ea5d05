"""Converts data frames and arrays to Arrow, and encodes them for the core."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.utils import check_array


@dataclass(frozen=True)
class InputTable:
    """The caller's table as Arrow columns."""

    arrow: pa.Table
    """The features, followed by any named pandas index and appended columns."""
    feature_names: list[str]
    has_names: bool
    """Whether the caller named the features. If not, they are matched by position."""
    index: pd.Index[Any] | None = None
    """The index of a pandas input."""

    def append_column(self, name: str, values: pa.Array) -> tuple[InputTable, str]:
        """Return a copy with `values` appended, and their unique column name."""
        while name in (other.strip().lower() for other in self.arrow.column_names):
            name += "_"
        return replace(self, arrow=self.arrow.append_column(name, values)), name

    def rename_features(self, names: Sequence[str]) -> InputTable:
        """Return a table of only the features, which are renamed by position."""
        arrow = self.arrow.select(self.feature_names).rename_columns(list(names))
        arrow = arrow.replace_schema_metadata()
        return replace(self, arrow=arrow, feature_names=list(names))

    def encode(self) -> bytes:
        """Return the table as an in-memory Parquet file, which keeps every type."""
        dictionary_names = [
            field.name
            for field in self.arrow.schema
            if pa.types.is_dictionary(field.type) or is_text(field.type)
        ]
        sink = pa.BufferOutputStream()
        try:
            pq.write_table(
                self.arrow,
                sink,
                use_dictionary=dictionary_names,
                write_statistics=False,
            )
        except pa.ArrowNotImplementedError as error:
            field = next(filter(_is_unwritable, self.arrow.schema), None)
            if field is None:
                raise
            message = f"column {field.name!r} has the unsupported type {field.type}"
            raise TypeError(message) from error
        return bytes(sink.getvalue())


def convert_table(table: Any, min_row_count: int = 1) -> InputTable:
    """Convert a pandas frame, an Arrow stream or a two-dimensional array.

    Raises
    ------
    TypeError
        If `table`, or one of its columns, has an unsupported type.
    ValueError
        If it has too few rows, no column, duplicate names or an infinite value.
    """
    if isinstance(table, pd.DataFrame):
        result = _convert_pandas(table)
    elif hasattr(table, "__arrow_c_stream__"):
        result = _convert_stream(table)
    else:
        result = _convert_array(table, min_row_count)
    shape = (result.arrow.num_rows, len(result.feature_names))
    if shape[0] < min_row_count or shape[1] == 0:
        raise ValueError(
            f"the table has shape {shape}, but at least {min_row_count} row(s) and "
            "1 column are required"
        )
    arrow = result.arrow
    for index, field in enumerate(arrow.schema):
        if pa.types.is_floating(field.type):
            _check_finite(field.name, arrow.column(index))
        elif pa.types.is_dictionary(field.type):
            column = _normalize_dictionary(arrow.column(index))
            arrow = arrow.set_column(index, field.name, column)
    return replace(result, arrow=arrow)


def is_text(data_type: pa.DataType) -> bool:
    """Return whether `data_type` is one of Arrow's string types."""
    return data_type in (pa.string(), pa.large_string(), pa.string_view())


def _convert_stream(stream: Any) -> InputTable:
    try:
        arrow = pa.RecordBatchReader.from_stream(stream).read_all()
    except pa.ArrowInvalid as error:
        message = f"expected a table, got {type(stream).__name__}: {error}"
        raise TypeError(message) from error
    _check_unique(arrow.column_names)
    return InputTable(arrow, arrow.column_names, has_names=True)


def _convert_array(array: Any, min_row_count: int) -> InputTable:
    is_structured = isinstance(array, np.ndarray) and array.dtype.names is not None
    # SciPy's sparse `dok_array` is also a dict.
    if is_structured or (isinstance(array, Mapping) and not hasattr(array, "shape")):
        return replace(_convert_pandas(pd.DataFrame(array)), index=None)
    if isinstance(array, str) or not (
        isinstance(array, Sequence)
        or hasattr(array, "shape")
        or hasattr(array, "__array__")
    ):
        raise TypeError(
            "expected a pandas, polars or pyarrow table or a 2-D array, "
            f"got {type(array).__name__}"
        )
    values = check_array(
        array,
        # NumPy would convert every cell of a mixed list to text.
        dtype=object if isinstance(array, Sequence) else None,
        ensure_all_finite=False,
        ensure_min_samples=min_row_count,
    )
    names = [f"x{index}" for index in range(values.shape[1])]
    frame = pd.DataFrame(values, columns=names)
    if isinstance(array, np.ma.MaskedArray):
        frame = frame.mask(np.ma.getmaskarray(array))
    return replace(_convert_pandas(frame), has_names=False, index=None)


def _convert_pandas(frame: pd.DataFrame) -> InputTable:
    names = [str(name) for name in frame.columns]
    _check_unique(names)
    has_names = any(isinstance(name, str | tuple) for name in frame.columns)
    index = frame.index
    frame = frame.set_axis(names, axis="columns")
    # A named index identifies the rows in exports. The core does not cluster it.
    has_identifier = all(
        isinstance(name, str) and name not in names for name in index.names
    )
    if has_identifier:
        levels = index.to_frame(index=False).items()
        frame = frame.set_index(
            [_normalize_series(str(name), level) for name, level in levels]
        )
    for name, dtype in zip(names, frame.dtypes, strict=True):
        if not isinstance(dtype, np.dtype) or dtype.kind == "O":
            column = frame[name]
            if (converted := _normalize_series(name, column)) is not column:
                frame[name] = converted
    try:
        arrow = pa.Table.from_pandas(frame, preserve_index=has_identifier, nthreads=1)
    except (pa.ArrowException, OverflowError) as error:
        raise TypeError("; ".join(map(str, reversed(error.args)))) from error
    return InputTable(arrow, names, has_names, index)


def _normalize_series(name: str, column: pd.Series[Any]) -> pd.Series[Any]:
    """Return `column` in a type that Arrow and Parquet can hold."""
    if isinstance(column.dtype, pd.SparseDtype):
        dense_column = pd.Series(np.asarray(column), column.index, name=name)
        return _normalize_series(name, dense_column)
    if isinstance(column.dtype, pd.IntervalDtype):
        return _normalize_series(name, column.astype("category").cat.as_ordered())
    if isinstance(column.dtype, pd.CategoricalDtype):
        level_type = column.dtype.categories.inferred_type
        if level_type not in ("string", "integer", "floating", "boolean"):
            return column.cat.rename_categories(str)
    elif column.dtype == object:
        try:
            pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            return _convert_mixed_values(name, column)
    return column


def _convert_mixed_values(name: str, column: pd.Series[Any]) -> pd.Series[Any]:
    """Convert scalars of several types to text, as a file would hold them."""
    for row, value in enumerate(column):
        if not pd.api.types.is_scalar(value):
            raise TypeError(
                f"column {name!r} has the value {value!r} at position {row}, which is "
                "not a string, number, date or boolean"
            )
    return column.map(str, na_action="ignore")


def _normalize_dictionary(column: pa.ChunkedArray) -> pa.Array:
    """Return a categorical whose level order survives in Parquet.

    Parquet keeps the order of one dictionary of strings. The core sorts numeric
    levels by value.
    """
    is_ordered, level_type = column.type.ordered, column.type.value_type
    if level_type == pa.string_view():
        column = column.cast(pa.dictionary(pa.int32(), pa.string(), is_ordered))
    array = column.combine_chunks()
    levels = array.dictionary
    is_numeric = pa.types.is_integer(level_type) or pa.types.is_floating(level_type)
    if is_text(level_type) or (
        is_numeric and (not is_ordered or levels.sort().equals(levels))
    ):
        return array
    return pa.DictionaryArray.from_arrays(
        array.indices, levels.cast(pa.string()), ordered=is_ordered
    )


def _check_unique(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"the column name {name!r} occurs {count} times")


def _check_finite(name: str, column: pa.ChunkedArray) -> None:
    values = column.to_numpy()
    for row in np.flatnonzero(np.isinf(values))[:1]:
        raise ValueError(
            f"column {name!r} has the value {values[row]} at position {row}; "
            "replace it with NaN to treat it as missing"
        )


def _is_unwritable(field: pa.Field) -> bool:
    try:
        pq.ParquetWriter(pa.BufferOutputStream(), pa.schema([field])).close()
    except pa.ArrowNotImplementedError:
        return True
    return False

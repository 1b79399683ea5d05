"""Writes `expected/NAME.csv` for each SPSS, Stata and Parquet case, from pyarrow and pyreadstat.

Under the header are three rows: each column's type, its label, and its value labels or ordered
levels. The cells follow. Dates are local times, and durations are seconds.
"""

from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pyreadstat

DIRECTORY = Path(__file__).parent
Columns = dict[str, list[str]]


def format_cell(value: object) -> tuple[str, str]:
    """Returns the type and the text of a value that is not missing."""
    match value:
        case pd.Period():
            return format_cell(value.start_time)
        case date():
            return "date", pd.Timestamp(value).tz_localize(None).isoformat()
        case time():
            return format_cell(pd.Timedelta(value.isoformat()))
        case timedelta():
            return "duration", repr(pd.Timedelta(value) / pd.Timedelta(seconds=1))
        case bool():
            return "text", str(value).lower()
        case list():
            return "text", ";".join(map(str, value))
        case _:
            return "number" if pd.api.types.is_number(value) else "text", str(value)


def format_column(values: list[Any], label: str, levels: list[str]) -> list[str]:
    cells = [
        ("", "") if pd.isna(value) is True else format_cell(value) for value in values
    ]
    value_type = max(value_type for value_type, _ in cells)
    return [value_type, label, "|".join(levels), *(text for _, text in cells)]


def read_parquet(path: Path) -> Columns:
    table = pq.read_table(path).flatten()
    columns = {}
    for field, column in zip(table.schema, table.columns, strict=True):
        is_period = getattr(field.type, "extension_name", "") == "pandas.period"
        values = list(column.to_pandas()) if is_period else column.to_pylist()
        is_ordered = pa.types.is_dictionary(field.type) and field.type.ordered
        levels = column.chunk(0).dictionary.to_pylist() if is_ordered else []
        columns[field.name] = format_column(
            values, "", [level for level in levels if level in values]
        )
    return columns


def read_spss_or_stata(path: Path) -> Columns:
    read = pyreadstat.read_dta if path.suffix == ".dta" else pyreadstat.read_sav
    try:
        frame, metadata = read(path)
        labels, value_labels = (
            metadata.column_names_to_labels,
            metadata.variable_value_labels,
        )
        formats = metadata.original_variable_types
    except (UnicodeDecodeError, pyreadstat.ReadstatError):
        # pyreadstat rejects Latin-1 in a UTF-8 file, which pandas reads.
        with pd.io.stata.StataReader(path) as reader:
            frame = reader.read(convert_categoricals=False)
            labels, value_labels, formats = (
                reader.variable_labels(),
                reader.value_labels(),
                {},
            )
    columns = {}
    for name in frame:
        values = frame[name]
        # pyreadstat leaves Stata's periods and left-justified dates as numbers.
        if formats.get(name, "").startswith(("%t", "%-t")) and values.dtype == float:
            values = convert_stata_dates(values, formats[name].replace("%-", "%")[:3])
        levels = [
            f"{code:g}={label}" for code, label in value_labels.get(name, {}).items()
        ]
        columns[name] = format_column(list(values), labels[name] or "", levels)
    return columns


def convert_stata_dates(values: pd.Series, date_format: str) -> pd.Series:
    """Applies the conversion of `pandas.read_stata`, which does not itself recognise `%-`."""
    return pd.io.stata._stata_elapsed_date_to_datetime_vec(values.copy(), date_format)


def main() -> None:
    # Registers pandas' extension types with pyarrow.
    pd.io.parquet.get_engine("pyarrow")
    output_directory = DIRECTORY / "expected"
    output_directory.mkdir(exist_ok=True)
    for path in sorted(DIRECTORY.parent.glob("*/*")):
        if path.suffix in {".dta", ".parquet", ".sav", ".zsav"}:
            columns = (
                read_parquet(path)
                if path.suffix == ".parquet"
                else read_spss_or_stata(path)
            )
            pyarrow.csv.write_csv(
                pa.table(columns), output_directory / f"{path.name}.csv"
            )


if __name__ == "__main__":
    main()

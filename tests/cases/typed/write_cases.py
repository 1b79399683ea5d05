"""Writes the `temporal.*`, `encodings.dta`, `measures.sav` and `json/` cases in this directory."""

from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat

DIRECTORY = Path(__file__).parent
# Covers the Unix epoch, a year boundary, a daylight saving transition and a missing value.
TIMESTAMPS = pd.to_datetime(
    [
        "1959-12-31 23:30",
        "2021-03-28 00:30",
        "2021-03-28 01:30",
        "2024-01-05 23:00",
        None,
    ]
)
PLANS = ["free", "basic", "pro", "enterprise"]


def write_parquet() -> None:
    """Writes several row groups, with an Arrow schema and without pandas' metadata."""
    frequencies = [
        "Y",
        "Y-JUN",
        "Q",
        "Q-MAR",
        "M",
        "W",
        "W-WED",
        "D",
        "h",
        "15min",
        "s",
    ]
    frame = pd.DataFrame({name: TIMESTAMPS.to_period(name) for name in frequencies})
    for zone in ["Europe/Berlin", "America/St_Johns", "+05:30", "UTC"]:
        frame[zone] = TIMESTAMPS.tz_localize("UTC").tz_convert(zone)
    frame["plan"] = pd.Categorical(
        ["pro", "pro", "enterprise", "free", "basic"], PLANS, True
    )
    decimals = [
        Decimal(text) for text in ["-844.35", "0.01", "12345678901234567.89", "0"]
    ]
    columns = {
        **{
            unit: pa.array([-90, 0, 7000, 10**9, None], pa.duration(unit))
            for unit in ["ms", "ns"]
        },
        "seconds": pa.array([-90, 0, 7000, 10**9, None], pa.duration("s")),
        "decimal128": pa.array([*decimals, None], pa.decimal128(38, 18)),
        "decimal256": pa.array([*decimals, None], pa.decimal256(76, 50)),
        "half": pa.array([-1.62, 6e-8, 65504.0, 0.0, None]).cast(pa.float16()),
        "uuid": pa.array(
            [UUID(int=3**exponent).bytes for exponent in range(76, 81)], pa.uuid()
        ),
    }
    # A nested column comes first, so that leaf indices differ from field indices.
    table = pa.table(
        {"visit": [{"count": 2, "at": datetime(2024, 1, 1, 8)}] * 5, **columns}
    )
    from_pandas = pa.Table.from_pandas(frame)
    for field, column in zip(from_pandas.schema, from_pandas.columns, strict=True):
        table = table.append_column(field, column)
    pq.write_table(
        table, DIRECTORY / "temporal.parquet", row_group_size=2, compression="zstd"
    )


def write_stata() -> None:
    formats = ["%tw", "%tm", "%tq", "%th", "%-td", "%-tm", "%tmCCYY!mNN"]
    frame = pd.DataFrame(
        {f"v{index}": [-53, -1, 0, 155, None] for index in range(len(formats))}
    )
    variable_format = dict(zip(frame.columns, formats, strict=True))
    pyreadstat.write_dta(
        frame, DIRECTORY / "temporal.dta", variable_format=variable_format
    )

    # Latin-1 replaces placeholders of equal length in a file that is otherwise UTF-8.
    path = DIRECTORY / "encodings.dta"
    pd.DataFrame({"town": ["K@ln", "Genève", "Łódź"], "code": [1, 2, 1]}).to_stata(
        path,
        version=118,
        write_index=False,
        time_stamp=datetime(2024, 1, 1),
        variable_labels={"town": "Größe", "code": "H@he"},
        value_labels={"code": {1: "sch@n", 2: "süß"}},
    )
    content = path.read_bytes()
    for placeholder in ["K@ln", "H@he", "sch@n"]:
        content = content.replace(
            placeholder.encode(), placeholder.replace("@", "ö").encode("latin-1")
        )
    path.write_bytes(content)


def write_spss() -> None:
    def to_spss_seconds(day: date) -> float:
        return (day - date(1582, 10, 14)).total_seconds()

    days = [date(1900, 1, 1), date(1901, 6, 1), date(2020, 2, 29), date(2024, 1, 5)]
    frame = pd.DataFrame(
        {
            "day": days,
            "moment": [datetime.combine(day, time(8, 30)) for day in days],
            "clock": [time(0, 1, 39), time(8, 30), time(23, 59, 59), time(12)],
        }
    )
    missing_ranges = {
        "day": [{"lo": 0, "hi": to_spss_seconds(days[1])}],
        "moment": [to_spss_seconds(days[0]) + 8.5 * 3600],
        "clock": [99],
    }
    pyreadstat.write_sav(
        frame, DIRECTORY / "temporal.sav", missing_ranges=missing_ranges
    )

    rating_labels = ["Ghastly", "Meh", "Okay", "Neat", "Stellar"]
    labels = {
        "v1": dict(enumerate(["Bus", "Car", "Foot", "Rail", "Tram"], 1)),
        "v2": dict(enumerate(["Oak", "Elm", "Ash", "Fir"], 1)),
        **{name: dict(enumerate(rating_labels, 1)) for name in ["v3", "v4", "v5"]},
        "v6": {1: "Cold", 3: "Mild", 5: "Hot"},
        "v7": {},
    }
    frame = pd.DataFrame(
        {
            name: [(row // step) % 5 + 1 for row in range(60)]
            for step, name in enumerate(labels, 1)
        }
    )
    pyreadstat.write_sav(
        frame,
        DIRECTORY / "measures.sav",
        variable_value_labels=labels,
        variable_measure=dict.fromkeys(labels, "nominal"),
    )


def write_json() -> None:
    """Writes one table in every orient. Its index is not the default one."""
    frame = pd.DataFrame(
        {
            "size": [1.5, None, -2.25],
            "plan": pd.Categorical(["pro", "free", "basic"], PLANS, True),
            "seen": pd.to_datetime(["1965-03-01", "2024-01-06", None]),
        },
        index=[10, 2, 7],
    )
    directory = DIRECTORY / "json"
    directory.mkdir(exist_ok=True)
    for orient in ["columns", "index", "records", "split", "table", "values"]:
        frame.to_json(directory / f"{orient}.json", orient=orient)
    frame.to_json(directory / "lines.json", orient="records", lines=True)


if __name__ == "__main__":
    write_parquet()
    write_stata()
    write_spss()
    write_json()

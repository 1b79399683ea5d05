"""Selects the format of an export, and writes its files."""

from __future__ import annotations

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, get_args

ExportFormat: TypeAlias = Literal[
    "csv",
    "tsv",
    "parquet",
    "workbook",
    "by-group",
    "report",
    "deck",
    "crosstab",
    "typing-tool",
    "typing-model",
    "model",
    "sql",
    "rules",
    "settings",
    "project",
    "pictures",
]
OutputColumn: TypeAlias = Literal[
    "names",
    "confidence",
    "probabilities",
    "coordinates",
    "unusual",
    "alternatives",
    "all-methods",
]
SqlDialect: TypeAlias = Literal["postgresql", "sqlite", "duckdb", "spark"]

# The first format of an extension is its default.
FORMATS_BY_EXTENSION: dict[str, tuple[ExportFormat, ...]] = {
    ".csv": ("csv",),
    ".tsv": ("tsv",),
    ".parquet": ("parquet",),
    ".xlsx": ("workbook", "by-group", "crosstab", "typing-tool"),
    ".html": ("report",),
    ".htm": ("report",),
    ".pptx": ("deck",),
    ".json": ("model", "project", "settings", "typing-model"),
    ".sql": ("sql", "rules"),
}


@dataclass(frozen=True)
class ExportRequest:
    """The arguments of `Analysis.export`."""

    format: ExportFormat
    include: Sequence[str] = ()
    dialect: SqlDialect = "postgresql"
    title: str | None = None
    example_rows: bool = False
    keep_formulas: bool = False
    with_table: bool = False

    def __post_init__(self) -> None:
        """Raise `ValueError` if a field is not one of its choices."""
        _check_choice("format", self.format, get_args(ExportFormat))
        _check_choice("dialect", self.dialect, get_args(SqlDialect))
        for name in self.include:
            _check_choice("include", name, get_args(OutputColumn))


def select_format(path: Path, format: ExportFormat | None) -> ExportFormat:
    """Return `format`, or the default for the extension of `path`.

    Raises
    ------
    ValueError
        If the extension implies no format, or contradicts `format`.
    """
    formats = FORMATS_BY_EXTENSION.get(path.suffix.lower())
    if format is None and formats is None:
        raise ValueError(
            f"cannot infer the format of {path.name!r}; pass `format`, or use one of "
            f"the extensions {', '.join(FORMATS_BY_EXTENSION)}"
        )
    if formats is not None:
        format = format or formats[0]
        _check_choice(f"the format of a {path.suffix} file", format, formats)
    assert format is not None
    return format


def write_atomically(path: Path, contents: bytes) -> None:
    """Replace the file at `path` with `contents`, or leave it unchanged on failure."""
    if path.exists() and not path.is_file():
        # A pipe or a device cannot be replaced, and a directory raises here.
        path.write_bytes(contents)
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"the directory {str(path.parent)!r} does not exist")
    temporary_path = path.with_name(f".motley-{secrets.token_hex(8)}")
    try:
        temporary_path.write_bytes(contents)
        if path.exists():
            temporary_path.chmod(path.stat().st_mode)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def _check_choice(parameter: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        names = ", ".join(map(repr, choices))
        raise ValueError(f"{parameter} must be one of {names}, got {value!r}")

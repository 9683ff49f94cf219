"""Files and clipboard text into tables."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Literal

import numpy as np

from engine.data.cells import parse_column
from engine.data.column import DateOrder, Kind, Texts, as_texts
from engine.data.table import Table
from engine.language import _
from engine.problems import Problem, Refusal

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".npz")


@dataclass(frozen=True)
class ReadOptions:
    """What the user says of a file. None leaves it to be decided from the file."""

    encoding: str | None = None
    separator: str | None = None
    """One character; a space stands for any run of spaces and tabs."""
    header_row: int | None = None
    """The row of the names, counted from 1 as in `Reading.preview`; 0 for no header."""
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: DateOrder | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """Types by column name."""


DECIDE = ReadOptions()


@dataclass(frozen=True)
class Reading:
    table: Table
    options: ReadOptions = DECIDE
    """What was used."""
    problems: tuple[Problem, ...] = ()
    sheets: tuple[str, ...] = ()
    has_header: bool = True
    preview: list[list[str]] = field(default_factory=list)
    """The file's first rows as they stand."""

    @property
    def faithful(self) -> bool:
        """Whether writing the table back as delimited text with `options` would drop nothing of the file."""
        return self.options.separator is not None


def read_file(path: Path, options: ReadOptions = DECIDE) -> Reading:
    try:
        if path.suffix == ".npz":
            with np.load(path) as arrays:
                return Reading(Table.from_columns({name: arrays[name] for name in arrays if arrays[name].ndim == 1}))
        return read_text(path.read_text("utf-8-sig"), options)
    except (OSError, ValueError) as error:
        raise Refusal("unreadable_file", _("The file cannot be read: {cause}").format(cause=error)) from error


def read_text(text: str, options: ReadOptions = DECIDE) -> Reading:
    separator = options.separator or ("\t" if "\t" in text else ",")
    rows = [row for row in csv.reader(io.StringIO(text), delimiter=separator) if row]
    if not rows:
        raise Refusal("empty_file", _("The file holds no table."))
    header = (
        parse_column("", as_texts(rows[0])).count < len(rows[0]) or parse_column("", as_texts(rows[0])).kind == "text"
    )
    columns = [
        parse_column(cells[0] if header else chr(65 + index), as_texts(cells[header:]))
        for index, cells in enumerate(zip_longest(*rows, fillvalue=""))
    ]
    return Reading(Table.of(columns), ReadOptions("utf_8", separator, int(header)), (), (), header, rows[:50])


def split_block(text: str) -> list[Texts]:
    """A block copied from a spreadsheet, as columns of raw cells."""
    rows = [row or [""] for row in csv.reader(io.StringIO(text), delimiter="\t")]
    return [as_texts(cells) for cells in zip_longest(*rows)]

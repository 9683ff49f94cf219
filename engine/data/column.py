"""One column: its values, and the original text of cells that cannot be rebuilt from their values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any, Literal

import numpy as np
import polars as pl

from engine.arrays import Flags, Floats, Ints
from engine.data.levels import SPREADSHEET_ERRORS, in_natural_order
from engine.text.format import with_note
from engine.text.translation import N_

Kind = Literal["number", "date", "text"]
Role = Literal["data", "counter", "code", "result", "hidden", "index"]
Mark = Literal[".", ","]
Doubt = Literal["decimal", "date_order", "suffix"]
Suffix = Literal["multiplier", "unit"]
DateOrder = Literal["ymd", "dmy", "mdy"]
Texts = pl.Series
"""Strings in bulk, null for a blank cell."""

_DIGEST = "sha256:"
_LONG = 10_000

UNIX_EPOCH = 25569
"""1970-01-01 as a value: dates count in days from 1899-12-30, as in Excel."""


KIND_NAMES: dict[Kind, str] = {"number": N_("number"), "date": N_("date"), "text": N_("text")}


@dataclass(frozen=True)
class Convention:
    """How a column's cells are read. A part is None while neither the cells nor the user have determined it."""

    decimal: Mark | None = None
    date_order: DateOrder | None = None
    suffix: Suffix | None = None
    """What K, M or B after a number is."""
    fixed_century: bool = False
    """Whether years of two digits keep to 1930–2029 even where they run on from 29 to 30."""
    missing_codes: tuple[float, ...] = ()
    """The numbers that the user has said stand for a missing value."""
    real_codes: tuple[float, ...] = ()
    """Those that look like such codes, and that the user has said are values."""


@dataclass(frozen=True)
class Corrections:
    """What the user has corrected in a column. Reload and a second file repeat it."""

    source_name: str = ""
    """For a renamed column, the digest of its first name."""
    merged_levels: bool = False
    yes_mark: str = ""
    """The mark that was read as 1, where a blank was read as 0."""
    marked: tuple[tuple[str, str], ...] = ()
    """Each reason for which cells were marked, with the reading that was chosen."""

    @property
    def changes_cells(self) -> bool:
        return bool(self.merged_levels or self.yes_mark or self.marked)


@dataclass(frozen=True, eq=False)
class Column:
    id: int
    name: str
    values: Floats
    """Finite, or NaN where a cell holds no number or date. Never written to."""
    typed: Texts | None = None
    """Each cell as typed; null (or None for all) where it is blank or equals its plainly written value."""
    kind: Kind = "number"
    convention: Convention = field(default_factory=Convention)
    role: Role = "data"
    """Anything but "data" keeps the column out of a default model."""
    doubt: Doubt | None = None
    """The part of the convention that is ambiguous. No model uses the column until the user chooses."""
    formula: str = ""
    """For a computed column, the formula that gives its cells."""
    plain_levels: bool = False
    """Whether every text is a level, even #N/A, and they are plainly sorted: so it is in a version 1 project."""
    corrections: Corrections = Corrections()
    group: str = ""
    """The heading that its sheet merges over it and its neighbours."""
    unit: str = ""
    """The one that its sheet states above the table."""

    @property
    def title(self) -> str:
        """For a reader who does not have the table: “Sales (Total)”. A name that the user gave stands alone."""
        return with_note(self.group, self.name) if self.group and not self.corrections.source_name else self.name

    def in_place_of(self, other: Column) -> Column:
        """These cells under the other's id, name and headings, and with its corrections."""
        return replace(
            self, id=other.id, name=other.name, corrections=other.corrections, group=other.group, unit=other.unit
        )

    @property
    def source_digest(self) -> str:
        """Of the name that it had before any renaming."""
        return self.corrections.source_name or digest(self.name)

    def remembering(self, **corrections: Any) -> Column:
        return replace(self, corrections=replace(self.corrections, **corrections))

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def present(self) -> Flags:
        """Which cells hold a value of the column's kind."""
        if self.kind == "text":
            return self._level_texts().is_not_null().to_numpy()
        is_full = len(self) > _LONG and not np.isnan(self.values.min())
        return _all_rows(len(self)) if is_full else ~np.isnan(self.values)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.present))

    @cached_property
    def filled(self) -> Flags:
        """Which cells hold anything, readable or not."""
        return self.present if self.typed is None else self.present | self.typed.is_not_null().to_numpy()

    @cached_property
    def levels(self) -> tuple[Ints, tuple[str, ...]]:
        """The column as a category: each cell's level number (−1 if blank), and the levels' names in order."""
        codes, names = _numbered(self._level_texts(), natural=not self.plain_levels)
        # One long list would hold the GIL: for a second at a million names.
        pieces = (names.slice(start, 10_000).to_list() for start in range(0, len(names), 10_000))
        return codes, tuple(name for piece in pieces for name in piece)

    def _level_texts(self) -> Texts:
        """Null for a blank and for a spreadsheet's error."""
        texts = self.texts().str.strip_chars().replace("", None)
        if self.plain_levels or not texts.str.starts_with("#").any():
            return texts
        return texts.set(texts.is_in(SPREADSHEET_ERRORS).fill_null(False), None)

    def text(self, row: int) -> str:
        """One cell as it is shown and edited."""
        return self.part(slice(row, row + 1 or None)).listed()[0]

    def written(self, value: float) -> str:
        """A number or date as a cell of this column would show it."""
        return _plain_list(np.array([value], float), self.kind, self.convention)[0] or ""

    def listed(self) -> list[str]:
        """`texts` of a few cells, "" for a blank. It does not queue for polars' threads, which long jobs occupy."""
        typed = [None] * len(self) if self.typed is None else self.typed.to_list()
        values = self.values
        if self.formula and self.kind == "number":  # Digits past the 15th are rounding errors, as in 0.1 + 0.2.
            values = np.array([float(f"{value:.15g}") if abs(value) < 1e15 else value for value in values.tolist()])
        plain = _plain_list(values, self.kind, self.convention) if None in typed else typed
        return [(other if text is None else text) or "" for text, other in zip(typed, plain, strict=True)]

    def texts(self) -> Texts:
        """Every cell as typed or, failing that, its value written plainly in the column's convention."""
        if self.typed is not None and self.typed.null_count() == 0:
            return self.typed
        plain = plain_texts(self.values, self.kind, self.convention)
        return plain if self.typed is None else self.typed.fill_null(plain)

    def sorted_rows(self, descending: bool) -> Ints:
        """Equal cells keep their order, and cells without a value go last."""
        values = self.values
        if self.kind == "text":
            codes = _numbered(self._level_texts().str.to_lowercase(), natural=True)[0]
            values = np.where(codes < 0, np.nan, codes)
        keys = pl.Series(values, nan_to_null=True)
        rows = pl.DataFrame({"key": keys}).with_row_index()
        rows = rows.sort("key", descending=descending, nulls_last=True, maintain_order=True)
        return rows["index"].cast(pl.Int64).to_numpy()

    def head(self, length: int) -> Column:
        return self.part(slice(length))

    def part(self, rows: slice) -> Column:
        """A run of cells, without copying them."""
        start, stop, _step = rows.indices(len(self))
        typed = None if self.typed is None else self.typed.slice(start, max(0, stop - start))
        return replace(self, values=self.values[rows], typed=typed)

    def take(self, rows: Ints) -> Column:
        return replace(self, values=self.values[rows], typed=None if self.typed is None else self.typed.gather(rows))

    def with_cells(self, rows: Ints, cells: Column) -> Column:
        """This column with the cells at `rows` replaced by those of `cells`, in order."""
        values = self.values.copy()
        values[rows] = cells.values
        if self.typed is None and cells.typed is None:
            return replace(self, values=values)
        source = np.arange(len(self))
        source[rows] = len(self) + np.arange(len(rows))
        return replace(self, values=values, typed=_joined_texts(self, cells).gather(source))

    def followed_by(self, cells: Column) -> Column:
        typed = None if self.typed is None and cells.typed is None else _joined_texts(self, cells)
        return replace(self, values=np.concatenate([self.values, cells.values]), typed=typed)

    def with_inserted(self, before: Ints, cells: Column) -> Column:
        """This column with each of `cells` put before the cell at its position, as `np.insert` does."""
        values, count = np.insert(self.values, before, cells.values), len(self)
        if self.typed is None and cells.typed is None:
            return replace(self, values=values)
        source = np.insert(np.arange(count), before, count + np.arange(len(cells)))
        return replace(self, values=values, typed=_joined_texts(self, cells).gather(source))

    def blank(self, length: int) -> Column:
        return replace(self, values=np.full(length, np.nan), typed=None)


def digest(name: str) -> str:
    return name if name.startswith(_DIGEST) else _DIGEST + sha256(name.encode()).hexdigest()


def as_texts(strings: Sequence[str | None]) -> Texts:
    return pl.Series([text or None for text in strings], dtype=pl.String)


def plain_texts(values: Floats, kind: Kind, convention: Convention) -> Texts:
    """The shortest spelling of each value that reads back as the same value."""
    series = pl.Series(values, nan_to_null=True)
    if kind == "date":
        moments = ((series - UNIX_EPOCH) * 86_400_000).round().cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))
        return moments.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    plain = series.cast(pl.String).str.strip_suffix(".0")
    return plain.str.replace(".", ",", literal=True) if convention.decimal == "," else plain


def _plain_list(values: Floats, kind: Kind, convention: Convention) -> list[str | None]:
    if kind != "date":
        digits = pl.Series(values, nan_to_null=True).cast(pl.String).to_list()
        return [text and text.removesuffix(".0").replace(".", convention.decimal or ".") for text in digits]
    days = np.nan_to_num(values)
    if ((days % 1 != 0) | (np.abs(days) > 500_000)).any():
        return plain_texts(values, kind, convention).to_list()
    return np.where(np.isnan(values), "", (days - UNIX_EPOCH).astype("datetime64[D]").astype(str)).tolist()  # type: ignore[no-any-return]


def _numbered(texts: Texts, natural: bool) -> tuple[Ints, Texts]:
    """Each text's place among the distinct ones (−1 for null), and those in order. An Enum would hold the GIL."""
    names = texts.drop_nulls().unique()
    names = in_natural_order(names) if natural else names.sort()
    return texts.replace_strict(names, np.arange(len(names)), default=-1, return_dtype=pl.Int64).to_numpy(), names


def _joined_texts(*columns: Column) -> Texts:
    blank = pl.Series(dtype=pl.String)
    return pl.concat([blank.clear(len(column)) if column.typed is None else column.typed for column in columns])


@lru_cache(maxsize=1)
def _all_rows(count: int) -> Flags:
    """One array for all the full columns of a table."""
    flags = np.ones(count, bool)
    flags.flags.writeable = False
    return flags

"""Inferring a column's kind and convention from its raw cells, and converting them to values."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column, Convention, Kind, Mark, Texts, plain_texts
from engine.data.parse.dates import Dates, is_date, serial
from engine.data.parse.months import MONTH_NAME, are_months, month_of
from engine.data.parse.numbers import BARE, CURRENCIES, Numerals, is_missing, is_number
from engine.data.parse.raw import RawColumn, matches, scattered

_DATE_NAME = re.compile(f"date|datum|day$|ymd|日$|日付|{MONTH_NAME.pattern}", re.IGNORECASE)

LONG_COLUMN_ROWS = 50_000
"""In a column with more rows, 1.50 is not told from 1.5: the strings would cost more than the numbers."""


@dataclass(frozen=True, eq=False)
class UntypedColumn:
    name: str
    raw: RawColumn
    given_kind: Kind | None = None

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals.of(self.raw.texts)

    @cached_property
    def dates(self) -> Dates:
        return Dates.of(self.raw.texts)

    @cached_property
    def stored(self) -> int:
        """How many cells came as numbers."""
        return int(np.count_nonzero(self.raw.numbers))

    @cached_property
    def kind(self) -> Kind:
        if self.given_kind:
            return self.given_kind
        texts = self.raw.texts
        if (_DATE_NAME.search(self.name) and self._starts_with_packed_dates()) or self.holds_months:
            return "date"
        if self.stored > 4 * len(texts):
            return "text" if self.is_code else "number"
        # A sample identifies clear text columns without parsing every cell. Close cases are parsed in full.
        sample = texts.sample(100, seed=0) if len(texts) > 100 else texts
        words = [text for text in sample.to_list() if not is_number(text) and not is_missing(text)]
        dates = sum(map(is_date, words))
        if dates and 5 * dates >= len(sample) and self._mostly(np.isfinite(np.fmax.reduce(self.dates.readings)), 0):
            return "date"
        if (len(words) > 90 and not self.stored) or self.is_code:
            return "text"
        if self.numerals.fit_point.all():
            return "number"
        return "number" if self._mostly(self.numerals.fit_point | self.numerals.fit_comma, self.stored) else "text"

    def _starts_with_packed_dates(self) -> bool:
        """Such as 20240131, which under any other name could as well be a count or a code."""
        cells = self._cells(np.arange(min(len(self.raw), 50)))
        packed = [cell for cell in cells if len(cell) in (6, 8) and cell.isdigit() and serial(cell) > 0]
        return 5 * len(packed) > 4 * len(cells)

    @cached_property
    def holds_months(self) -> bool:
        length = len(self.raw)
        if not any(month_of(cell) > 0 for cell in self._cells(np.arange(min(length, 5)))):
            return False
        return are_months(
            self.name, self._cells(np.union1d(np.arange(min(length, 500)), np.arange(0, length, 1 + length // 5000)))
        )

    def _cells(self, rows: Ints) -> list[str]:
        """The texts at `rows`, without the blanks."""
        return list(filter(None, self.raw.take(rows).strings()))

    def _mostly(self, readable: Flags, stored: int) -> bool:
        """Whether the unreadable cells are few enough, or alike enough, to be typos."""
        if readable.all():
            return True
        others = self.raw.texts.filter(~readable)
        typos = others.filter(~missing_words(others))
        good = stored + int(readable.sum())
        return len(typos) <= max(good / 4, min(good, 1)) or (len(typos) < good and typos.n_unique() <= 5)

    @cached_property
    def is_code(self) -> bool:
        """Whole numbers that are padded with zeros to one width, or too often for it to be a typo."""
        texts = self.raw.texts
        if (
            texts.is_empty()
            or not (len(texts) < 1000 or texts.str.starts_with("0").any())
            or not (zeros := texts.str.contains("^0[0-9]+$")).any()
        ):
            return False
        padded = texts.filter(zeros)
        numerals = self.numerals.bodies.is_not_null()
        whole = texts.filter(texts.str.contains("^[0-9]+$"))
        stored = self.raw.values[self.raw.numbers]
        if len(whole) < numerals.sum() or (stored % 1).any() or (stored < 0).any():
            return False
        width = int(padded.str.len_bytes().to_numpy().min())
        one_width = (whole.str.len_bytes() >= width).all() and (stored >= 10.0 ** min(width - 1, 99)).all()
        return bool(one_width or 5 * len(padded) >= len(whole) + len(stored))

    @cached_property
    def unit(self) -> str:
        """The column's one currency or unit. A lone “3m” among plain numbers is a typo, but a lone “¥3” is not."""
        for unit, count in self.numerals.units().most_common(1):
            if unit in CURRENCIES or 2 * count >= self.stored + self.numerals.bodies.count():
                return unit
        return ""

    @cached_property
    def proven(self) -> Convention:
        """The convention as far as the column's own cells determine it."""
        if not len(self.raw.rows) and self.kind == "number":
            return Convention()
        if self.kind == "number":
            return Convention(decimal=self.numerals.proven)
        return Convention(date_order=self.dates.proven if self.kind == "date" else None)

    def column(self, convention: Convention, unit: str | None = None) -> Column:
        """The cells read in `convention`. If it is incomplete and the values depend on it, `doubt` is set."""
        raw, stored = self.raw, self.stored
        column = Column(0, self.name, raw.values, kind=self.kind, convention=convention)
        if self.kind == "number" and not len(raw.rows) and stored:
            return column
        if self.kind == "text":
            role = "code" if not self.given_kind and self.is_code else column.role
            return replace(column, values=np.full(len(raw), np.nan), typed=self._all_texts(convention), role=role)
        if self.kind == "date" and stored:
            return UntypedColumn(self.name, RawColumn.of(self._all_texts(Convention())), "date").column(convention)
        if self.kind == "date":
            read = self.dates.values(convention.date_order or self.dates.choices[0])
            if not convention.date_order and self.dates.ambiguous.any():
                column = replace(column, doubt="date_order")
        else:
            read = self.numerals.values(convention.decimal or ".", self.unit if unit is None else unit)
            if not convention.decimal and self.numerals.ambiguous.any():
                column = replace(column, doubt="decimal")
        kept = self._needs_text(read, column)
        texts = raw.texts if kept.all() else raw.texts.filter(kept)
        typed_cells = scattered(texts, raw.rows[kept], len(raw)) if kept.any() else None
        return replace(column, values=self.merged_values(read), typed=typed_cells)

    def _all_texts(self, convention: Convention) -> Texts:
        texts = scattered(self.raw.texts, self.raw.rows, len(self.raw))
        return texts.fill_null(plain_texts(self.raw.values, "number", convention)) if self.stored else texts

    def merged_values(self, read: Floats) -> Floats:
        if len(read) in (0, len(self.raw)):
            return read if len(read) else self.raw.values
        # Written in place: the raw column is used once, and a copy would double the time.
        values = np.require(self.raw.values, requirements="W")
        values[self.raw.rows] = read
        return values

    def _needs_text(self, read: Floats, column: Column) -> Flags:
        """The cells whose text cannot be rebuilt from their value."""
        texts = self.raw.texts
        if self.kind == "date" or column.doubt or BARE not in self.numerals.distinct_affixes:
            return np.ones(len(texts), bool)
        if len(self.raw) <= LONG_COLUMN_ROWS and not self.stored:
            return matches(texts.ne_missing(plain_texts(read, "number", column.convention)))
        return ~is_plain(texts, read, column.convention.decimal or ".")


def is_plain(texts: Texts, values: Floats, mark: Mark) -> Flags:
    """The cells whose text can be rebuilt from their value, apart from trailing zeros."""
    plain = rf"^-?(0|[1-9][0-9]*)([{mark}][0-9]*)?([eE][+-]?[0-9]+)?$"
    return matches(texts.str.contains(plain)) & (np.abs(values) < 2**53)


def missing_words(texts: Texts) -> Flags:
    """Which cells say that there is no value."""
    short = texts.filter(texts.str.len_chars() < 40).unique()
    words = [text for text in short.filter(~short.str.contains("[1-9]")).to_list() if is_missing(text)]
    return matches(texts.is_in(pl.Series(words, dtype=pl.String).implode()))

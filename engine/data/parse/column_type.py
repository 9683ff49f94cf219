"""Inferring a column's kind and convention from its raw cells, and converting them to values."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column, Convention, Kind, Mark, Texts, as_texts, plain_texts
from engine.data.parse.date_faults import half_swapped, in_one_run_of_years
from engine.data.parse.dates import Dates, is_date, is_packed, run_like_dates, with_slashes
from engine.data.parse.missing_codes import without_codes, without_values
from engine.data.parse.months import MONTH_NAME, are_months, month_of
from engine.data.parse.notations import KINDS, Notation, are_lists, may_have_notation, notation_of, read_notation
from engine.data.parse.numbers import (
    BARE,
    CONTINENTAL,
    CURRENCIES,
    LETTERS,
    UNITS,
    Numerals,
    is_missing,
    is_number,
    split_affixes,
)
from engine.data.parse.outlying_spellings import Style, outlying, sample_of
from engine.data.parse.raw import RawColumn, matches, scattered

_DATE_NAME = re.compile(
    f"date|datum|fecha|day$|period|^time$|stamp|ymd|日$|日付|日時|日期|期間|時点|{MONTH_NAME.pattern}", re.IGNORECASE
)

_PLAINLY_DATE = re.compile(r"(?<![a-z])date|datum|fecha|ymd|yymmdd|日付|年月日|日期", re.IGNORECASE)
_ONLY_A_DATE = re.compile(r"(.*[ _])?(date|datum|fecha)|.*(日付|年月日|日期)", re.IGNORECASE)

LONG_COLUMN_ROWS = 50_000
"""In a column with more rows, 1.50 is not told from 1.5: the strings would cost more than the numbers."""


@dataclass(frozen=True, eq=False)
class UntypedColumn:
    name: str
    raw: RawColumn
    given_kind: Kind | None = None
    like: Column | None = None
    """The column that the cells are typed or pasted into. They are judged together with its own."""

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals.of(self.raw.texts)

    @cached_property
    def dates(self) -> Dates:
        return Dates.of(self._date_texts)

    @cached_property
    def _date_texts(self) -> Texts:
        return with_slashes(self.raw.texts) if self._lacks_slashes else self.raw.texts

    @cached_property
    def _lacks_slashes(self) -> bool:
        """Such as 240131 or 31012024, in a column that is called a date."""
        if not (self.given_kind == "date" or _PLAINLY_DATE.search(self.name)):
            return False
        if not any(len(cell) in (6, 7, 8) and cell.isdigit() for cell in self._first_cells):
            return False
        cells = [cell for cell in (*self._known_cells, *self._sample)[:500] if not is_missing(cell)]
        dates = sum(
            cell.isdigit() and is_date(slashed)
            for cell, slashed in zip(cells, with_slashes(as_texts(cells)), strict=True)
        )
        return 5 * sum(map(is_packed, cells)) <= 4 * len(cells) < 5 * dates

    @cached_property
    def stored(self) -> int:
        """How many cells came as numbers."""
        return int(np.count_nonzero(self.raw.numbers))

    @cached_property
    def kind(self) -> Kind:
        if self.given_kind:
            return self.given_kind
        texts = self.raw.texts
        if self.notation:
            return KINDS[self.notation]
        if self.holds_packed_dates or self.holds_months or self.holds_day_numbers:
            return "date"
        if self.stored > 4 * len(texts):
            return "text" if self.is_code or self.holds_lists else "number"
        # A sample identifies clear text columns without parsing every cell. Close cases are parsed in full.
        sample = texts.sample(100, seed=0) if len(texts) > 100 else texts
        words = [text for text in sample.to_list() if not is_number(text) and not is_missing(text)]
        dates = sum(map(is_date, words))
        if dates and 5 * dates >= len(sample) and self._mostly(np.isfinite(np.fmax.reduce(self.dates.readings)), 0):
            return "date"
        if (len(words) > 90 and not self.stored and not any(split_affixes(word)[0] for word in words)) or self.is_code:
            return "text"
        numerals = self.numerals
        readable = numerals.fit_point if numerals.fit_point.all() else numerals.fit_point | numerals.fit_comma
        if not numerals.proves_multipliers and not self.asks_about_suffix:
            readable = readable & ~numerals.lettered
        return "number" if self._mostly(readable, self.stored) and not self.holds_lists else "text"

    @cached_property
    def asks_about_suffix(self) -> bool:
        """A column of 273K or 2M. Floor plans such as 1K beside 1DK, and grades such as 2B, are text."""
        if self.unit not in LETTERS or self.unit in UNITS or self.numerals.proves_multipliers:
            return False
        bodies = self.numerals.bodies
        if not missing_words(self.raw.texts.filter(bodies.is_null())).all() and bodies.str.contains("^[0-9]$").any():
            return False
        return self.unit not in ("B", "T") or bool(bodies.str.contains("[.,]").any())

    @property
    def holds_continental_amounts(self) -> bool:
        has_numerals = self.kind == "number" and len(self.raw.rows) and not self.notation
        return bool(has_numerals and self.unit in CONTINENTAL and self.numerals.may_group_with_points(self.name))

    @cached_property
    def holds_lists(self) -> bool:
        starts_so = all(re.fullmatch(r"[\d,;、， ]+", cell) or is_missing(cell) for cell in self._first_cells)
        if self.given_kind or not len(self.raw.rows) or not starts_so or self.numerals.fit_point.all():
            return False
        no_numbers = self.raw.texts.filter(~(self.numerals.fit_point | self.numerals.fit_comma))
        return not no_numbers.is_empty() and are_lists([*self._sample, *no_numbers.head(100).to_list()])

    @cached_property
    def notation(self) -> Notation | None:
        known = self._known_cells
        last = [self.raw.texts[-1]] if len(self.raw.rows) else []
        if not may_have_notation(self.name, [*known[-5:], *self._first_cells, *last]):
            return None
        found = notation_of(self.name, known) or notation_of(self.name, [*known, *self._sample])
        return found if found and self.given_kind in (None, KINDS[found]) else None

    @cached_property
    def _known_cells(self) -> list[str]:
        return [] if self.like is None else sample_of(self.like).listed()

    @cached_property
    def _first_cells(self) -> list[str]:
        return self._cells(np.arange(min(len(self.raw), 5)))

    @cached_property
    def _sample(self) -> list[str]:
        """The first cells, and others from all over the column."""
        length = len(self.raw)
        return self._cells(np.union1d(np.arange(min(length, 500)), np.arange(0, length, 1 + length // 5000)))

    @cached_property
    def holds_packed_dates(self) -> bool:
        """Such as 20240131, which only the column's name or order tells from a count or a code."""
        if self._lacks_slashes or not any(map(is_packed, self._first_cells)):
            return self._lacks_slashes
        cells = [cell for cell in self._sample if not is_missing(cell)]
        if _DATE_NAME.search(self.name):
            return 5 * sum(map(is_packed, cells[:50])) > 4 * len(cells[:50])
        return run_like_dates(cells[:500]) or run_like_dates(cells)

    @cached_property
    def holds_day_numbers(self) -> bool:
        """Such as 45306 in a column called a date: a spreadsheet's dates of 1982 to 2064, without their format."""
        pattern = r"^[345][0-9]{4}(\.[0-9]+)?$"
        if self.given_kind or not _ONLY_A_DATE.fullmatch(self.name) or not self._first_cells:
            return False
        if (
            not all(re.match(pattern, cell) for cell in self._first_cells)
            or not self.raw.texts.str.contains(pattern).all()
        ):
            return False
        return not (np.abs(self.raw.values - 45_000) > 15_000).any()

    @cached_property
    def holds_months(self) -> bool:
        return any(month_of(cell) > 0 for cell in self._first_cells) and are_months(self.name, self._sample)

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
        if self.raw.dated or self.notation or (not len(self.raw.rows) and self.kind == "number"):
            return Convention()
        if self.kind == "number":
            numerals = self.numerals
            # Money has no third decimal, so 1.234 € beside 987 € is over a thousand.
            grouped = numerals.may_group_with_points(self.name) and numerals.bodies.str.contains("^-?[0-9]{2,3}$").any()
            decimal = "," if grouped else numerals.proven
            return Convention(decimal, suffix="multiplier" if numerals.proves_multipliers else None)
        return Convention(date_order=self.dates.proven if self.kind == "date" else None)

    def marked(self, column: Column) -> Column:
        """`column`, which these cells gave, without a value for the cells whose face value is in doubt."""
        if column.kind == "number" and not column.doubt:
            column = without_codes(column, self.like)
            return without_values(column, outlying(column, self.like)) if self._is_uneven(column) else column
        if column.kind == "date" and self.like is None and self.proven.date_order in ("dmy", "mdy"):
            return without_values(column, half_swapped(column.values, column.texts()))
        return column

    def moves_century(self, column: Column) -> bool:
        """Whether `column` has years of two digits in another century than Excel's rule gives."""
        read = self.dates.values(column.convention.date_order or self.dates.choices[0])
        moved = in_one_run_of_years(read, self._date_texts, np.empty(0))
        return not (column.convention.fixed_century or moved is read or np.array_equal(read, moved, equal_nan=True))

    def _is_uneven(self, column: Column) -> bool:
        """Whether only some cells have a % or 万, or a few may have the other decimal mark."""
        if self.notation or not len(self.raw.rows):
            return False
        scales = {affixes.scale for affixes in self.numerals.distinct_affixes} | ({1} if self.stored else set())
        if self.like is not None or len(scales) > 1:
            return True
        if column.typed is None or (len(self.raw.rows) <= 10_000 and not self.numerals.ambiguous.any()):
            return False
        grouped = self.numerals.has("." if column.convention.decimal == "," else ",")
        return bool(grouped and Style(sample_of(column)).stray_mark)

    def column(self, convention: Convention, unit: str | None = None) -> Column:
        """The cells read in `convention`. If it is incomplete and the values depend on it, `doubt` is set."""
        raw, stored = self.raw, self.stored
        column = Column(0, self.name, raw.values, kind=self.kind, convention=convention)
        if raw.dated or (self.kind == "number" and not len(raw.rows) and stored):
            return column
        if self.kind == "text":
            role = "code" if not self.given_kind and self.is_code else column.role
            return replace(column, values=np.full(len(raw), np.nan), typed=self._all_texts(convention), role=role)
        if self.holds_day_numbers:
            return replace(column, values=self.merged_values(raw.texts.cast(pl.Float64).to_numpy()))
        if self.kind == "date" and stored:
            return UntypedColumn(self.name, RawColumn.of(self._all_texts(Convention())), "date").column(convention)
        if self.notation:
            read = read_notation(self.notation, raw.texts, [*self._known_cells, *self._sample])
        elif self.kind == "date":
            read = self.dates.values(convention.date_order or self.dates.choices[0])
            if not convention.fixed_century:
                read = in_one_run_of_years(
                    read, self._date_texts, np.empty(0) if self.like is None else self.like.values
                )
            if not convention.date_order and self.dates.ambiguous.any():
                column = replace(column, doubt="date_order")
        else:
            unit = self.unit if unit is None else unit
            read = self.numerals.values(convention.decimal or ".", unit, convention.suffix == "multiplier")
            if not convention.decimal and self.numerals.ambiguous.any():
                column = replace(column, doubt="decimal")
            elif not convention.suffix and unit and self.asks_about_suffix:
                column = replace(column, doubt="suffix")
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
        if self.kind == "date" or self.notation or column.doubt or BARE not in self.numerals.distinct_affixes:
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

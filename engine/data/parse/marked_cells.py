"""Marked cells: kept as typed and without a value until the user chooses one of their readings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column, Convention, Texts, plain_texts
from engine.data.parse.cells import unreadable
from engine.data.parse.date_faults import YEAR_FIRST, day_for_month
from engine.data.parse.dates import Dates
from engine.data.parse.missing_codes import code_in, holds_code, is_usual_code, without_values, written
from engine.data.parse.numbers import LETTERS
from engine.data.parse.outlying_spellings import SIGNS, Spelling, Style, sample_of
from engine.data.parse.raw import matches
from engine.problems import Problem, Remedy
from engine.text.format import listing, quoted
from engine.text.translation import N_, _, ngettext

Reason = Literal["missing_code", "odd_scale", "odd_mark", "odd_suffix", "swapped_dates"]
Choice = Literal["likely", "literal"]
"""A marked cell is read as it was probably meant, or as it stands."""

_REASONS: dict[Reason, str] = {
    "missing_code": N_("“{cell}” lies far from the other values, and looks like a code for a missing value."),
    "odd_scale": N_("“{cell}” is not written like the other cells, and could be {likely} or {literal}."),
    "odd_mark": N_("“{cell}” seems to have the other decimal mark, and to mean {likely}."),
    "odd_suffix": N_("“{cell}” has a letter that the other cells lack, and could be {likely} or {literal}."),
    "swapped_dates": N_("“{cell}” may be {likely}, with its day and month swapped by a spreadsheet."),
}


@dataclass(frozen=True, eq=False)
class Marked:
    """The cells of a column that are marked for one reason."""

    reason: Reason
    rows: Ints
    readings: dict[Choice, Floats]
    """The cells' values by each choice. A code's likely value is NaN."""
    scale: float = 1
    """The factor that the column's cells are written with."""

    def spelled(self, column: Column, choice: Choice, places: slice) -> Texts:
        """Values written in the column's style, so that they read back the same and unmarked."""
        values = self.readings[choice][places]
        if column.kind == "date":
            day = r"${2}/${3}/${1}" if column.convention.date_order == "mdy" else r"${3}/${2}/${1}"
            return plain_texts(values, "date", Convention()).str.replace("^([0-9]{4})-([0-9]{2})-([0-9]{2})", day)
        digits = np.array([float(f"{value / self.scale:.15g}") for value in values.tolist()])
        return plain_texts(digits, "number", column.convention) + SIGNS[self.scale]

    def explanation(self, column: Column, place: int) -> str:
        cell = slice(place, place + 1)
        texts: dict[str, str] = {choice: self.spelled(column, choice, cell)[0] for choice in self.readings}
        return _(_REASONS[self.reason]).format(cell=column.text(int(self.rows[place])), **texts)


_marked: WeakKeyDictionary[Column, list[Marked]] = WeakKeyDictionary()


def marked_cells(column: Column) -> list[Marked]:
    """The cells without a value that have a reading all the same. The others without one are typos."""
    if column.typed is None or column.kind == "text" or column.doubt or column.formula:
        return []
    if column not in _marked:
        rows = np.flatnonzero(unreadable(column))
        find = _marked_dates if column.kind == "date" else _marked_numbers
        _marked[column] = [marked for marked in find(column, rows) if len(marked.rows)] if len(rows) else []
    return _marked[column]


def _marked_dates(column: Column, rows: Ints) -> list[Marked]:
    texts = column.take(rows).texts()
    stored = np.where(matches(texts.str.contains(YEAR_FIRST)), Dates.of(texts).values("ymd"), np.nan)
    swapped = day_for_month(stored)
    both = np.isfinite(swapped)
    return [Marked("swapped_dates", rows[both], {"likely": swapped[both], "literal": stored[both]})]


def _marked_numbers(column: Column, rows: Ints) -> list[Marked]:
    cells, style = column.take(rows), Style(sample_of(column))
    spelling, decimal = Spelling.of(cells), column.convention.decimal or "."
    if style.sample.typed is not None and style.sample.typed.str.contains("[0-9][:：時][0-9間]").any():
        face = other = rescaled = multiplied = np.full(len(rows), np.nan)  # Among durations, 25 has no reading.
    else:
        face, other = spelling.numerals.values(decimal, style.unit), style.with_other_mark(spelling)
        rescaled, multiplied = style.rescaled(spelling, face), spelling.numerals.values(decimal, "", multiply=True)
    letters = np.array([LETTERS.get(affixes.unit, 1) for affixes in spelling.numerals.distinct_affixes])
    factors = letters[spelling.numerals.affix_index]
    distinct = cells.texts().unique().to_list()
    codes = [code for code in map(code_in, distinct) if code is not None and is_usual_code(code)]
    options: list[tuple[Reason, Flags, Floats, Floats]] = [
        ("missing_code", holds_code(cells, codes) & (face == face), np.full(len(rows), np.nan), face),
        ("odd_scale", rescaled == rescaled, rescaled, face),
        ("odd_mark", (other == other) & (other != face), other, face),
        ("odd_suffix", (factors > 1) & (multiplied == multiplied) & (not style.unit), multiplied, multiplied / factors),
    ]
    found, open_ = [], np.ones(len(rows), bool)
    for reason, fits, likely, literal in options:
        own = open_ & fits
        readings: dict[Choice, Floats] = {"likely": likely[own], "literal": literal[own]}
        if np.isnan(readings["literal"]).all():  # 2,5 among 1.5 has no reading but the one.
            del readings["literal"]
        found.append(Marked(reason, rows[own], readings, style.scale or 1))
        open_ &= ~own
    return found


def explanation_of(column: Column, row: int) -> str | None:
    """Why the cell is marked; None if it is not."""
    for marked in marked_cells(column):
        if (place := int(marked.rows.searchsorted(row))) < len(marked.rows) and marked.rows[place] == row:
            return marked.explanation(column, place)
    return None


@dataclass(frozen=True)
class ReadMarked:
    """The user's choice for a column's marked cells. It holds no cells, so it stays valid through later edits."""

    column: int
    reason: Reason
    choice: Choice
    others: tuple[int, ...] = ()
    """More columns that it holds for."""

    def applied_to(self, column: Column) -> Column:
        for marked in marked_cells(column):
            if marked.reason != self.reason or self.choice not in marked.readings:
                continue
            if self.reason == "missing_code":
                named = column.convention.missing_codes
                return with_codes(column, [*named, *(suspected_codes_of(column) if self.choice == "likely" else ())])
            values = marked.readings[self.choice]
            read = np.flatnonzero(np.isfinite(values))
            cells = replace(column, values=values, typed=marked.spelled(column, self.choice, slice(None)))
            chosen = dict(column.corrections.marked) | {self.reason: self.choice}
            return column.with_cells(marked.rows[read], cells.take(read)).remembering(marked=tuple(chosen.items()))
        return column


def settled_like(column: Column, like: Column) -> Column:
    """With its marked cells read as the user chose for those of `like`."""
    for marked in marked_cells(column) if like.corrections.marked else ():
        for choice in marked.readings:
            if (marked.reason, choice) in like.corrections.marked:
                column = ReadMarked(column.id, marked.reason, choice).applied_to(column)
    return column


def suspected_codes_of(column: Column) -> list[float]:
    found = [marked.readings["literal"] for marked in marked_cells(column) if marked.reason == "missing_code"]
    return np.unique(found[0]).tolist() if found else []


def with_codes(column: Column, missing: Sequence[float], real: Sequence[float] | None = None) -> Column:
    """The column with exactly these codes for missing. `real` are values, by default all the codes that it had."""
    old = column.convention
    freed = {*(real if real is not None else (*old.missing_codes, *suspected_codes_of(column)))} - {*missing}
    kept = sorted({*old.real_codes, *filter(is_usual_code, freed)} - {*missing})
    values = column.values.copy()
    for code in freed:
        values[holds_code(column, [code])] = code
    convention = replace(old, missing_codes=tuple(sorted(set(missing))), real_codes=tuple(kept))
    return without_values(replace(column, values=values, convention=convention), np.isin(values, missing))


def codes_text(column: Column) -> str:
    """The named and the suspected codes, as `split_codes` takes them."""
    return " ".join(map(written, sorted({*column.convention.missing_codes, *suspected_codes_of(column)})))


def split_codes(text: str) -> list[str]:
    return re.sub(r"[;、]|,(?![0-9])", " ", text).split()


def on_marked(columns: Iterable[Column]) -> list[Problem]:
    """A problem for each column and reason, with a remedy for each reading. Columns with the same codes share one."""
    groups: dict[object, list[tuple[Column, Marked]]] = {}
    for column in columns:
        for marked in marked_cells(column):
            key = tuple(suspected_codes_of(column)) if marked.reason == "missing_code" else marked
            groups.setdefault(key, []).append((column, marked))
    return [_problem(*first, [column for column, _marked in rest]) for first, *rest in groups.values()]


def _problem(column: Column, marked: Marked, others: Sequence[Column]) -> Problem:
    count = len(marked.rows)
    message = ngettext(
        "In “{name}”, row {rows} is marked and left out: {why}",
        "In “{name}”, rows {rows} are marked and left out: {why}",
        count,
    ).format(name=column.name, rows=listing(marked.rows + 1, 4), why=marked.explanation(column, 0))
    names = [other.name for other in others]
    if others:
        message += " " + _("The same goes for {names}.").format(names=listing(quoted(names)))
    if marked.reason == "missing_code":
        codes = list(map(written, suspected_codes_of(column)))
        missing = ngettext("{codes} is missing", "{codes} are missing", len(codes))
        real = ngettext("{codes} is a value", "{codes} are values", len(codes))
        labels = [label.format(codes=listing(codes)) for label in (missing, real)]
    else:
        label = ngettext("Read as {value}", "Read as {value}, and so on", count)
        labels = [label.format(value=marked.spelled(column, choice, slice(1))[0]) for choice in marked.readings]
    remedies = tuple(
        Remedy(label, ReadMarked(column.id, marked.reason, choice, tuple(other.id for other in others)))
        for label, choice in zip(labels, marked.readings, strict=True)
    )
    return Problem(marked.reason, message, (column.name, *names), remedies=remedies)

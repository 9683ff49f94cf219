"""What reading a file skipped, converted or could not read, in words."""

from __future__ import annotations

import codecs
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from engine.data.column import Column, Convention, plain_texts
from engine.data.parse.cells import doubt_of, unreadable
from engine.data.parse.column_type import UntypedColumn, missing_words
from engine.data.parse.marked_cells import marked_cells, on_marked
from engine.data.parse.months import JANUARY_OR_OCTOBER
from engine.data.parse.numbers import CURRENCIES, LETTERS
from engine.data.read.text.encodings import LEGACY_ENCODINGS
from engine.problems import Problem, Refusal, Remedy, Reread
from engine.text.format import listing, quoted
from engine.text.option_names import with_options
from engine.text.translation import _, ngettext

SKIPPED = "skipped"
"""The code of every note about something in the file that is not in the table."""
_LIKE_A_VALUE = r"^\D{0,4}\d+([.,']\d+)+\D{0,4}$|^(19|20)\d\d[-/年]\d\d?[-/月]|^\d\d?[./]\d\d?[./]\d{4}"
"""An amount with unknown letters beside it, such as 915.00 DR, or a date with an unknown ending."""


def note(code: str, message: str, columns: Sequence[str] = ()) -> Problem:
    return Problem(code, message, tuple(columns), "note")


def from_file(message: str, columns: Sequence[str] = ()) -> Problem:
    """A note about something that `ReadOptions.as_stored` turns off."""
    overrule = Remedy(_("Read as Stored"), Reread("as_stored", True))
    return Problem("from_file", message, tuple(columns), "note", (overrule,))


def on_encoding(encoding: str, columns: Sequence[Column]) -> Iterator[Problem]:
    """Bytes do not prove a legacy encoding, so it is always reported, with the columns that it may have garbled."""
    if codecs.lookup(encoding).name.startswith("utf"):
        return
    name = _(LEGACY_ENCODINGS[encoding]) if encoding in LEGACY_ENCODINGS else encoding
    garbled = [column.name for column in columns if _is_garbled_number(column)]
    if garbled:
        message = with_options(
            _("Read the text as {encoding}, which leaves {names} unreadable. Try another encoding (--encoding).")
        )
        yield Problem("encoding", message.format(encoding=name, names=listing(quoted(garbled))), tuple(garbled))
    else:
        yield note("encoding", _("Read the text as {encoding}.").format(encoding=name))


def _is_garbled_number(column: Column) -> bool:
    if column.kind != "text" or column.typed is None:
        return False
    cells = column.typed.head(200).drop_nulls()
    # Signs such as £, °, − and ▲ turn into accented letters or half-width kana.
    odd = cells.str.contains(r"[\x{80}-\x{ff}\x{ff61}-\x{ff9f}\x{f8f0}-\x{f8f3}]")
    numeric = cells.str.contains(r"^-?\P{ascii}{0,4} ?[0-9][-0-9., ]*[a-z]{0,2}(\P{ascii}{1,4}[A-Z0-9]*)?$")
    return bool((odd & numeric).any()) and 2 * int(numeric.sum()) > len(cells)


def unknown_sheet(name: str, sheets: tuple[str, ...]) -> Refusal:
    message = _("There is no sheet “{name}”. The sheets are {names}.")
    return Refusal("unknown_sheet", message.format(name=name, names=listing(quoted(sheets), 20)))


def on_cells(
    untyped_columns: Sequence[UntypedColumn], columns: Sequence[Column], totals: Sequence[int] = ()
) -> Iterator[Problem]:
    """`totals` are rows that `untyped_columns` have and `columns` do not."""
    yield from _on_errors(columns)
    yield from on_unsettled(columns)
    converted: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for untyped, column in zip(untyped_columns, columns, strict=True):
        if column.doubt:
            continue
        for kind, detail, count in _conversions(untyped, column, int(np.count_nonzero(unreadable(column))), totals):
            if count:
                converted[kind, detail][column.name] = converted[kind, detail].get(column.name, 0) + count
    for (kind, detail), counts in converted.items():
        count, names = sum(counts.values()), listing(quoted(counts), 3)
        message = _wording(kind, count).format(count=count, unit=detail, cell=detail, names=names)
        overrule = (Remedy(_("Keep to 1930–2029"), Reread("fixed_century", True)),) if kind == "century" else ()
        yield Problem("converted", message, tuple(counts), "note", overrule)


def on_unsettled(columns: Sequence[Column]) -> Iterator[Problem]:
    """Marked and unreadable cells, and ambiguous columns."""
    yield from on_marked(columns)
    for column in columns:
        if len(typos := np.flatnonzero(unreadable(column))):
            marked = [row for group in marked_cells(column) for row in group.rows.tolist()]
            if rest := np.setdiff1d(typos, marked).tolist():
                yield _on_typos(column, rest)
        if doubt := doubt_of(column):
            yield doubt


def _on_errors(columns: Sequence[Column]) -> Iterator[Problem]:
    found = {}
    for column in columns:
        if column.typed is None or (column.kind != "text" and column.count == len(column)):
            continue
        if (marked := column.typed.str.starts_with("#")).any():
            cells = column.typed.filter(marked)
            found[column.name] = cells.filter(missing_words(cells))
    found = {name: errors for name, errors in found.items() if len(errors)}
    if count := sum(map(len, found.values())):
        message = ngettext(
            "{count:,} cell in {names} has an error such as {error}, and is missing.",
            "{count:,} cells in {names} have errors such as {error}, and are missing.",
            count,
        )
        example = next(iter(found.values()))[0]
        yield note(
            "error_cells", message.format(count=count, names=listing(quoted(found), 3), error=example), list(found)
        )


def _on_typos(column: Column, rows: list[int]) -> Problem:
    if column.kind == "date" and JANUARY_OR_OCTOBER.fullmatch(column.text(rows[0])):
        message = _(
            "In “{name}”, “{cell}” in row {row:,} could be January, or October without its last zero. "
            "Write it like 2024-01 or 2024-10; until then, a model that uses the column leaves the row out."
        )
    elif column.kind == "date":
        message = _(
            "In “{name}”, “{cell}” in row {row:,} is not a date. A model that uses the column leaves the row out."
        )
    else:
        message = _(
            "In “{name}”, “{cell}” in row {row:,} is not a number like the others. "
            "A model that uses the column leaves the row out."
        )
    message = message.format(name=column.name, cell=column.text(rows[0])[:60], row=rows[0] + 1)
    if len(rows) > 1:
        more = ngettext("The same goes for row {rows}.", "The same goes for rows {rows}.", len(rows) - 1)
        message += " " + more.format(rows=listing([row + 1 for row in rows[1:]]))
    return Problem("unreadable_cells", message, (column.name,))


def _conversions(
    untyped: UntypedColumn, column: Column, typos: int, totals: Sequence[int]
) -> Iterator[tuple[str, str, int]]:
    if column.kind == "text":
        if column.role == "code":
            yield "code", "", 1
        elif untyped.holds_lists:
            yield "lists", "", 1
        elif not untyped.given_kind and column.typed is not None:
            cells = column.typed.head(1000).drop_nulls()
            if 2 * int(cells.str.contains(r"^-?[0-9][0-9.,]*$").sum()) >= len(cells) > 0:
                yield "mixed", "", 1
            elif 2 * len(unread := cells.filter(cells.str.contains(_LIKE_A_VALUE))) > len(cells):
                yield "unknown_form", unread[0][:60], 1
        return
    if column.typed is not None and np.count_nonzero(column.filled) > column.count + typos:
        blank = column.typed.filter(column.filled & ~column.present)
        yield "missing", "", len(blank) - typos - int(missing_words(blank.filter(blank.str.starts_with("#"))).sum())
    if untyped.notation:
        yield untyped.notation, "", 1
        return
    if column.kind == "date":
        yield "months", "", untyped.holds_months
        yield "day_numbers", "", untyped.holds_day_numbers
        yield "packed", "", untyped.holds_packed_dates
        if untyped.moves_century(column):
            ends = plain_texts(np.array([np.nanmin(column.values), np.nanmax(column.values)]), "date", Convention())
            yield "century", "–".join(text[:4] for text in ends), 1
        matters = not np.array_equal(untyped.dates.values("dmy"), untyped.dates.values("mdy"), equal_nan=True)
        yield column.convention.date_order or "", "", matters and column.convention.date_order is not None
        return
    if not len(untyped.raw.rows) and column.convention.decimal != ",":
        return
    numerals, comma = untyped.numerals, column.convention.decimal == ","
    if comma or column.typed is not None:
        yield (
            "comma" if comma else "thousands",
            "",
            bool(numerals.bodies.head(10_000).str.contains("[.,]" if comma else ",").any()),
        )
    affix_index = numerals.affix_index[~np.isin(untyped.raw.rows, totals)] if len(totals) else numerals.affix_index
    for affixes, count in zip(
        numerals.distinct_affixes,
        np.bincount(affix_index, minlength=len(numerals.distinct_affixes)).tolist(),
        strict=True,
    ):
        yield "accounting", "", count * affixes.accounting
        yield "flag", "", count * bool(affixes.flag)
        if column.convention.suffix == "multiplier" and affixes.unit in LETTERS:
            yield "multiplier", "", count
        elif affixes.unit in ("%", "true"):
            yield affixes.unit, "", count
        elif affixes.unit and affixes.unit == untyped.unit:
            yield "¥" if affixes.unit == "¥" else "money" if affixes.unit in CURRENCIES else "unit", affixes.unit, count


def _wording(kind: str, count: int) -> str:
    return {
        "¥": ngettext("Read {count:,} amount in yen.", "Read {count:,} amounts in yen.", count),
        "money": ngettext("Read {count:,} amount in {unit}.", "Read {count:,} amounts in {unit}.", count),
        "unit": _("Read {names} as numbers in {unit}."),
        "%": ngettext("Read {count:,} percentage (15% is 0.15).", "Read {count:,} percentages (15% is 0.15).", count),
        "true": _("Read true and false as 1 and 0 in {names}."),
        "accounting": ngettext(
            "Read {count:,} figure such as (5) or ▲5 as negative.",
            "Read {count:,} figures such as (5) or ▲5 as negative.",
            count,
        ),
        "comma": _("Read {names} with a decimal comma (1.234,5 is 1234.5)."),
        "thousands": _("Read commas as thousands marks in {names}."),
        "missing": ngettext(
            "Read {count:,} cell such as NA as missing.", "Read {count:,} cells such as NA as missing.", count
        ),
        "code": _("Kept {names} as text, for the leading zeros."),
        "mixed": _("Kept {names} as text, as too many cells are not numbers."),
        "unknown_form": _("Kept {names} as text, as “{cell}” is not a known way of writing a number or date."),
        "lists": _("Kept {names} as text, for lists such as 1,3,4."),
        "flag": ngettext(
            "Read {count:,} figure without its flag, such as p or *.",
            "Read {count:,} figures without their flags, such as p or *.",
            count,
        ),
        "multiplier": _("Read K, M and B as thousands, millions and billions in {names}."),
        "duration": _("Read times in {names} as days (6:00:00 is 0.25)."),
        "year": _("Read {names} as years (2008-09 and 平成20年度 are 2008)."),
        "week": _("Read {names} as weeks, each dated by its Monday."),
        "packed": _("Read the digits in {names} as dates."),
        "century": _("Read the two-digit years in {names} as {unit}."),
        "months": _("Read {names} as years with their months."),
        "day_numbers": _("Read {names} as a spreadsheet's day numbers (45292 is 2024-01-01)."),
        "dmy": _("Read dates with the day first in {names}."),
        "mdy": _("Read dates with the month first in {names}."),
        "ymd": _("Read dates with the year first in {names}."),
    }[kind]

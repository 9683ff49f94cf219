"""Text into values: the one parser for importing, typing and pasting."""

from __future__ import annotations

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Flags
from engine.data.column import Column, Convention, Kind, Mark, Suffix, Texts, plain_texts
from engine.data.parse.column_type import UntypedColumn, missing_words
from engine.data.parse.missing_codes import holds_code
from engine.data.parse.numbers import CURRENCIES, Numerals, split_affixes
from engine.data.parse.outlying_spellings import sample_of
from engine.data.parse.raw import RawColumn, matches
from engine.problems import Problem, Remedy
from engine.text.option_names import with_options
from engine.text.translation import _

UNKNOWN_CONVENTION = Convention()

# Each remedy holds the whole column read anew, which is too slow to repeat whenever the window asks.
_doubts: WeakKeyDictionary[Column, Problem] = WeakKeyDictionary()


def parse_column(
    name: str, texts: Texts, kind: Kind | None = None, convention: Convention = UNKNOWN_CONVENTION
) -> Column:
    """A column from its cells. A kind or convention that is not given is inferred, or else marked as ambiguous."""
    untyped = UntypedColumn(name, RawColumn.of(texts), kind)
    # A single typed 1.234 is read with a decimal point, without asking the user.
    plain = untyped.kind == "number" and (
        len(untyped.raw.rows) < 2 or (not kind and untyped.numerals.suggest_point(False))
    )
    column = untyped.marked(untyped.column(_completed(convention, untyped, plain)))
    return replace(column, typed=texts.replace("", None)) if column.kind == "text" else column


def parse_cells(texts: Texts, like: Column) -> Column:
    """Cells read in the kind and convention of `like`. Text that is no value stays as typed."""
    if like.kind == "text":
        return replace(like, values=np.full(len(texts), np.nan), typed=texts.replace("", None))
    untyped = UntypedColumn(like.name, RawColumn.of(texts), like.kind, like)
    convention = like.convention if like.doubt == "decimal" else _completed(like.convention, untyped, True)
    if like.count and not like.convention.suffix and like.kind == "number" and untyped.numerals.lettered.any():
        together = Numerals.of(sample_of(like).texts().append(untyped.raw.texts))
        convention = replace(
            convention, suffix="multiplier" if together.proves_multipliers and not like.doubt else None
        )
    cells = untyped.column(convention, _unit(like, untyped))
    if cells.doubt == "suffix" and not like.doubt:
        cells = untyped.column(convention, "")
    cells = untyped.marked(cells)
    if cells.doubt == "date_order" and not like.doubt:
        # Nothing says which of two days was meant, so the cell is marked and not guessed.
        cells.values[untyped.raw.rows[untyped.dates.ambiguous]] = np.nan
    return replace(
        like, values=cells.values, typed=cells.typed, convention=like.convention if like.doubt else convention
    )


def _completed(given: Convention, untyped: UntypedColumn, presume_point: bool) -> Convention:
    decimal = given.decimal or untyped.proven.decimal
    if not decimal and presume_point and untyped.kind == "number" and untyped.numerals.ambiguous.any():
        decimal = "."
    order, suffix = given.date_order or untyped.proven.date_order, given.suffix or untyped.proven.suffix
    return replace(given, decimal=decimal, date_order=order, suffix=suffix)


def _unit(like: Column, untyped: UntypedColumn) -> str:
    """The unit that cells may have in `like`: 300 g does not belong among kilograms."""
    if like.kind != "number" or not any(each.unit or each.flag for each in untyped.numerals.distinct_affixes):
        return ""
    if like.typed is not None:
        read = like.typed.filter(like.present).drop_nulls()
        for text in read.filter(read.str.contains(r"(?i)[^-+0-9.,' ()%e]")).head(1000):
            if (unit := split_affixes(text)[1].unit) not in ("", "%", "true"):
                return unit
    return untyped.unit if not like.count or untyped.unit in CURRENCIES else ""


def unreadable(column: Column) -> Flags:
    """The cells that hold text that is neither a value nor a word or code for missing."""
    if column.typed is None or column.kind == "text":
        return np.zeros(len(column), bool)
    flags = column.filled & ~column.present
    if flags.any():
        flags[flags] = ~missing_words(column.typed.filter(flags))
        flags &= ~holds_code(column, column.convention.missing_codes)
    return flags


def doubt_of(column: Column) -> Problem | None:
    """The problem of an ambiguous decimal mark, date order or suffix, with a remedy for each choice."""
    if column.doubt is None:
        return None
    if column not in _doubts:
        _doubts[column] = _doubt(column)
    return _doubts[column]


def _doubt(column: Column) -> Problem:
    untyped = UntypedColumn(column.name, RawColumn.of(texts := column.texts()), column.kind)
    if column.doubt == "decimal":
        marks: dict[Mark, str] = {".": _("Decimal point: {value}"), ",": _("Decimal comma: {value}")}
        choices = {label: replace(column.convention, decimal=mark) for mark, label in marks.items()}
        message = _(
            "In “{name}”, “{cell}” could have a decimal mark or a thousands mark. "
            "Choose the decimal mark (--decimal . or --decimal ,)."
        )
    elif column.doubt == "suffix":
        meanings: dict[Suffix, str] = {"multiplier": _("A multiplier: {value}"), "unit": _("A unit: {value}")}
        choices = {label: replace(column.convention, suffix=suffix) for suffix, label in meanings.items()}
        message = _(
            "In “{name}”, the letter of “{cell}” could be a multiplier or a unit. "
            "Choose which (--suffix multiplier or --suffix unit)."
        )
    else:
        labels = {"dmy": _("Day first: {value}"), "mdy": _("Month first: {value}"), "ymd": _("Year first: {value}")}
        orders = untyped.dates.choices
        choices = {labels[order]: replace(column.convention, date_order=order) for order in orders}
        message = _(
            "In “{name}”, “{cell}” could be more than one date. Choose the order (--date-order dmy, mdy or ymd)."
        )
    message = with_options(message)
    read = [untyped.marked(untyped.column(choice)) for choice in choices.values()]
    settled = [
        replace(column, values=new.values, typed=new.typed, convention=new.convention, doubt=new.doubt) for new in read
    ]
    if not len(column):
        return Problem(f"ambiguous_{column.doubt}", message.format(name=column.name, cell=""), (column.name,))
    differ = np.abs(settled[0].values - settled[-1].values) > 0
    row = int(np.argmax(differ if differ.any() else matches(texts.is_not_null())))
    remedies = tuple(
        Remedy(label.format(value=plain_texts(new.values[[row]], new.kind, UNKNOWN_CONVENTION)[0] or "—"), new)
        for label, new in zip(choices, settled, strict=True)
    )
    message = message.format(name=column.name, cell=column.text(row))
    return Problem(f"ambiguous_{column.doubt}", message, (column.name,), remedies=remedies)

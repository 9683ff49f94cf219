"""What the user says about types, marked cells and codes before a file is read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.data.column import Column, Kind, Suffix
from engine.data.parse.column_type import UntypedColumn
from engine.data.parse.marked_cells import Choice, ReadMarked, marked_cells, with_codes
from engine.data.parse.missing_codes import code_in
from engine.problems import Refusal
from engine.text.translation import _


@dataclass(frozen=True, kw_only=True)
class CellChoices:
    missing_codes: Sequence[str] = ()
    """Each is a number, for every column of numbers, or NAME=number."""
    real_codes: Sequence[str] = ()
    """Likewise, the numbers that look like codes and are values."""
    suffix: Suffix | None = None
    """What K, M or B is in a column that does not show it."""
    fixed_century: bool = False
    marked: Choice | None = None
    """How every marked cell is read."""


def pop_kinds(options: dict[str, Any]) -> dict[str, Kind]:
    """The types by column name that the command line's or Python's options give. Those options are removed."""
    kinds: dict[str, Kind] = {"as_number": "number", "as_date": "date", "text": "text"}
    return {name: kind for option, kind in kinds.items() for name in options.pop(option, ())}


def parse_code(text: str) -> float:
    if (code := code_in(text)) is None:
        raise Refusal("bad_option", _("A missing-value code must be a number, and “{text}” is none.").format(text=text))
    return code


def with_marks(untyped_columns: Sequence[UntypedColumn], read: Sequence[Column], choices: CellChoices) -> list[Column]:
    """The columns that were read, with their doubtful cells marked or else read as the user chose."""
    columns = [untyped.marked(column) for untyped, column in zip(untyped_columns, read, strict=True)]
    if not (choices.missing_codes or choices.real_codes or choices.marked):
        return columns
    missing, real = (_by_name(codes, columns) for codes in (choices.missing_codes, choices.real_codes))
    chosen = []
    for column in columns:
        if column.kind == "number":
            # What is said of one column overrules what is said of all.
            own_missing, own_real = missing.get(column.name, set()), real.get(column.name, set())
            codes = own_missing | (missing.get("", set()) - own_real)
            column = with_codes(column, list(codes), list(own_real | real.get("", set())))
        if choices.marked:
            for marked in marked_cells(column):
                column = ReadMarked(column.id, marked.reason, choices.marked).applied_to(column)
        chosen.append(column)
    return chosen


def _by_name(codes: Sequence[str], columns: Sequence[Column]) -> dict[str, set[float]]:
    """The codes for all columns are under an empty name."""
    found: dict[str, set[float]] = {}
    for name, _sign, code in (text.rpartition("=") for text in codes):
        if name and not any(column.name == name and column.kind == "number" for column in columns):
            raise Refusal("bad_option", _("There is no column of numbers “{name}”.").format(name=name), (name,))
        found.setdefault(name, set()).add(parse_code(code))
    return found

"""What a category's texts show: several spellings of one level, or a single mark among blanks."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.arrays import Flags, Ints
from engine.data.column import Column, Convention, as_texts
from engine.data.levels import folded

_MARKS = {*"x×✕✗○◯〇●◎✓✔☑√レ*y有済", "yes", "true", "checked", "はい", "あり", "有り", "該当"}


def commonest_spellings(column: Column) -> dict[str, str]:
    """For each level that differs from a commoner one only in case or width, that one."""
    codes, names = column.levels
    counts = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    first: dict[str, str] = {}
    by_count = (names[index] for index in np.argsort(-counts, kind="stable"))
    return {name: usual for name in by_count if (usual := first.setdefault(folded(name), name)) != name}


def respelled(column: Column, spellings: Mapping[str, str]) -> tuple[Ints, Column]:
    """The rows that have one of these levels, and their new cells."""
    codes, names = column.levels
    rows = np.flatnonzero(np.array([*(name in spellings for name in names), False])[codes])
    typed = as_texts([spellings.get(name) for name in names]).gather(codes[rows])
    return rows, Column(column.id, column.name, np.full(len(rows), np.nan), typed, "text")


def spelled_like(column: Column, like: Column) -> Column:
    """With levels that differ only in case or width spelled as in `like`, or else in the commonest way."""
    known, commonest = {folded(level): level for level in like.levels[1]}, commonest_spellings(column)
    spellings = {level: known.get(folded(level), commonest.get(level, level)) for level in column.levels[1]}
    return column.with_cells(*respelled(column, spellings))


def with_blank_as_no(column: Column, mark: str, used: Flags | bool = True) -> Column:
    """The mark becomes 1, and a blank in a `used` row 0. Any other text stays as typed, without a value."""
    values = column.values
    if column.typed is not None:
        codes, names = column.levels
        known = {"0": 0.0, "1": 1.0, _as_mark(mark): 1.0}
        read = np.array([*(known.get(_as_mark(name), np.nan) for name in names), np.nan])[codes]
        values = np.where(np.isnan(values), read, values)
    values = np.where(used & ~column.filled, 0.0, values)
    numbers = replace(column, values=values, typed=None, kind="number", convention=Convention(), doubt=None)
    others = np.flatnonzero(column.filled & np.isnan(values))
    return numbers.with_cells(others, column.take(others)) if len(others) else numbers


def only_mark(column: Column) -> str:
    """The x, ○ or 1 of a column that is marked where something happened and blank elsewhere; else ""."""
    if column.kind == "text":
        # The first cells rule out nearly every column, before all of a long one is looked at.
        head = column.part(slice(100))
        if column.typed is None or not column.typed.null_count() or not _are_marks(head.levels[1]):
            return ""
        marked = column.count and _are_marks(column.levels[1])
    else:
        marked = column.kind == "number" and 0 < column.count < len(column)
        marked = marked and column.values[column.present.argmax()] == 1 and (column.values[column.present] == 1).all()
    return column.text(int(column.present.argmax())).strip() if marked else ""


def _are_marks(names: tuple[str, ...]) -> bool:
    """Whether they are at most one mark, however it is written."""
    if len(names) > 4:
        return False
    marks = set(map(_as_mark, names))
    return len(marks) <= 1 and marks <= _MARKS


def _as_mark(text: str) -> str:
    """The three circles look alike."""
    return folded(text).replace("〇", "○").replace("◯", "○")

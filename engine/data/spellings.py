"""What a category's texts show: several spellings of one level, or a single mark among blanks."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from engine.arrays import Ints
from engine.data.column import Column, as_texts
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
    """Whether they are at most one mark, however it is written. The two circles look alike."""
    if len(names) > 4:
        return False
    marks = {folded(name).replace("〇", "○").replace("◯", "○") for name in names}
    return len(marks) <= 1 and marks <= _MARKS

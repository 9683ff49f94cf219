"""Finding a table's columns by the names in the first row of a pasted block."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from engine.data.column import Column, Texts
from engine.data.levels import folded
from engine.data.parse.dates import is_date
from engine.data.parse.numbers import is_number
from engine.data.table import Table

_MOST_TITLE_ROWS = 5


def possible_headers(columns: Sequence[Texts]) -> Iterator[list[str]]:
    """A block's first row and, while those so far are blank or a title, the next. Its last row is always data."""
    for row in range(min(_MOST_TITLE_ROWS + 1, len(columns[0]) - 1)):
        yield (cells := [(texts[row] or "").strip() for texts in columns])
        filled = list(filter(None, cells))
        if len(filled) > min(1, len(columns) - 1) or any(map(_is_value, filled)):
            return


def named_columns(table: Table, first_row: Sequence[str], left: int) -> list[Column | None] | None:
    """The column that each cell names, if any. None if the row, pasted from column `left` on, is no header."""
    loosely = {_folded(column.name): column for column in table.columns}
    exactly = {column.name: column for column in table.columns}
    found = [exactly.get(text) or loosely.get(_folded(text)) for text in first_row]
    # Where two cells name one column, the one that spells it exactly has it, or else the first.
    taken: set[int] = set()
    for index in sorted(range(len(found)), key=lambda index: first_row[index] not in exactly):
        if (column := found[index]) is not None:
            found[index] = None if column.id in taken else column
            taken.add(column.id)
    beneath = [*table.columns[left:], *[None] * len(found)]
    cells = list(zip(first_row, found, beneath, strict=False))
    if not any(column is not None and not _could_be_data(text, below) for text, column, below in cells):
        return None
    has_values = any(column is None and _is_value(text) for text, column, _below in cells)
    return None if has_values and len(taken) < 2 else found


def is_another_table(table: Table, text: str) -> bool:
    """Whether copied text begins with names above values, and none of the names is one of the table's."""
    rows = [
        [cell.strip(' "') for cell in re.split("\t" if "\t" in text else "[,;]", line)] for line in text.splitlines()
    ]
    if len(rows) < 2 or sum(map(bool, rows[0])) < 2 or any(map(_is_value, rows[0])):
        return False
    return any(map(_is_value, rows[1])) and named_columns(table, rows[0], 0) is None


def is_among(name: str, names: Collection[str]) -> bool:
    return _folded(name) in map(_folded, names)


def _folded(name: str) -> str:
    return " ".join(folded(name).split())


def _is_value(text: str) -> bool:
    return is_number(text) or is_date(text)


def _could_be_data(text: str, column: Column | None) -> bool:
    """Whether the text may be a cell of the column, such as the grade A, where the columns are called A, B and C."""
    return _is_value(text) or (column is not None and column.kind == "text" and bool((column.texts() == text).any()))

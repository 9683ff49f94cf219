"""A table of results, made once and then shown, printed or copied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import category, east_asian_width

from engine.wording import figure

Cell = str | int | float


class Rough(float):
    """A figure, such as a p-value, of which three digits are plenty."""


@dataclass(frozen=True)
class Sheet:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""

    @classmethod
    def of(cls, columns: Mapping[str, Iterable[Any]], title: str = "") -> "Sheet":
        return cls(list(columns), list(zip(*columns.values(), strict=True)), title)

    def part(self, columns: slice, title: str) -> "Sheet":
        """The first column and these others."""
        return Sheet([self.header[0], *self.header[columns]], [[row[0], *row[columns]] for row in self.rows], title)

    def is_numeric(self, column: int) -> bool:
        return any(not isinstance(row[column], str) for row in self.rows)


def cell_text(cell: Cell, digits: int = 5) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int):
        return f"{cell:,}"
    return figure(cell, 3 if isinstance(cell, Rough) and digits < 10 else digits)


def aligned(sheet: Sheet) -> str:
    """As plain text in columns, for a terminal."""
    lines = [[printable(cell_text(cell, 6)) for cell in row] for row in (sheet.header, *sheet.rows)]
    for column in range(len(sheet.header)):
        width, right = max(_width(line[column]) for line in lines), sheet.is_numeric(column)
        for line in lines:
            padding = " " * (width - _width(line[column]))
            line[column] = padding + line[column] if right else line[column] + padding
    texts = ["  ".join(line).rstrip() for line in lines[not any(sheet.header) :]]
    return "\n".join([sheet.title, *texts] if sheet.title else texts)


def printable(text: str) -> str:
    """Without the control characters by which a cell's text could steer a terminal."""
    return text if text.isprintable() else "".join(" " if category(char) == "Cc" else char for char in text)


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(char) in "WF") for char in text)

"""A table of results, made once and then shown, printed or copied."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import category, east_asian_width

import numpy as np

from engine.text.format import figure, scientific
from engine.text.terminal import is_unicode, spelled

Cell = str | int | float


class ThreeDigits(float):
    """A figure, such as a test statistic, that is shown to three significant digits."""


class PValue(ThreeDigits):
    """A small one is shown as a bound, and so never as 0."""


class Scientific(float):
    """In a column whose figures differ by many powers of ten."""


class Typeset(str):
    """A cell that is already written, and is aligned as figures are."""


class DecimalAligned(Typeset):
    """A written figure that lines up with the others of its column at the decimal point."""

    column: Sequence["DecimalAligned"] = ()

    @classmethod
    def together(cls, texts: Iterable[str]) -> list["DecimalAligned"]:
        cells = [*map(cls, texts)]
        shapes = [*map(cls, {re.sub(r"\d", "0", cell) for cell in cells})]
        for cell in cells:
            cell.column = shapes
        return cells

    @property
    def halves(self) -> tuple[str, str]:
        """Its whole part with any sign or bracket, and the rest."""
        whole = len(self) - len(self.lstrip("(−,0123456789"))
        return self[:whole], self[whole:]

    def margin(self, side: int, width_of: Callable[[str], float]) -> float:
        """The room to leave on its left (0) or right (1), so that all the cells of the column are equally wide."""
        return max(width_of(cell.halves[side]) for cell in (self, *self.column)) - width_of(self.halves[side])


@dataclass(frozen=True)
class ResultTable:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    unbroken: bool = False
    """Whether the rows are read together, and so stay on one page if they can."""

    @classmethod
    def of(cls, columns: Mapping[str, Iterable[Any]], title: str = "") -> "ResultTable":
        cells = (column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values())
        return cls(list(columns), list(zip(*cells, strict=True)), title)

    def part(self, columns: slice, title: str, leading: int = 1) -> "ResultTable":
        """The leading columns, which name the rows, and these others."""
        rows = [[*row[:leading], *row[columns]] for row in self.rows]
        return ResultTable([*self.header[:leading], *self.header[columns]], rows, title)

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Typeset) or not isinstance(row[column], str) for row in self.rows)

    def sorted_rows(self, column: int, descending: bool) -> list[int]:
        """Equal cells keep their order, and blank or undefined ones go last."""
        keys = [_sort_key(row[column]) for row in self.rows]
        known = sorted((row for row, key in enumerate(keys) if key), key=keys.__getitem__, reverse=descending)
        return known + [row for row, key in enumerate(keys) if not key]


def _sort_key(cell: Cell) -> tuple[Any, ...]:
    """Numbers come before texts, digits in a text count by their value, and a mark before a name is ignored."""
    if not isinstance(cell, str):
        return (0, cell) if cell == cell else ()
    pieces = re.split(r"(\d{1,18})", cell.lstrip("★≠ ").casefold())
    return (1, *(int(piece) if index % 2 else piece for index, piece in enumerate(pieces))) if cell else ()


def cell_text(cell: Cell, digits: int = 5) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int):
        return f"{cell:,}"
    if isinstance(cell, Scientific) and digits < 10:
        return scientific(cell, 3)
    if isinstance(cell, PValue) and cell < (least := 1e-4 if digits < 10 else 1e-300):
        return "<" + figure(least, 1)
    return figure(cell, 3 if isinstance(cell, ThreeDigits) and digits < 10 else digits)


def aligned(table: ResultTable, encoding: str = "utf-8") -> str:
    """As plain text in columns, for a terminal."""

    def text(cell: Cell) -> str:
        return cell + " " * int(cell.margin(1, len)) if isinstance(cell, DecimalAligned) else cell_text(cell, 6)

    columns = [
        _padded([name, *(text(row[index]) for row in table.rows)], table.is_numeric(index), encoding)
        for index, name in enumerate(table.header)
    ]
    texts = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)][not any(table.header) :]
    return "\n".join([spelled(printable(table.title), encoding), *texts] if table.title else texts)


def printable(text: str) -> str:
    """With spaces for control characters, so that a cell cannot send escape sequences to a terminal."""
    return text if text.isprintable() else "".join(" " if category(char) == "Cc" else char for char in text)


def _is_wide(char: str, encoding: str) -> bool:
    """In an encoding such as cp932, whatever takes two bytes takes two columns, Greek letters too."""
    return east_asian_width(char) in "WF" if is_unicode(encoding) else len(char.encode(encoding)) > 1


def _padded(texts: list[str], right: bool, encoding: str) -> list[str]:
    texts = [spelled(printable(text), encoding) for text in texts]
    wide = {char for char in set("".join(texts)) if _is_wide(char, encoding)}
    widths = [len(text) + (0 if wide.isdisjoint(text) else sum(char in wide for char in text)) for text in texts]
    most = max(widths)
    pad = str.rjust if right else str.ljust
    return [pad(text, most - width + len(text)) for text, width in zip(texts, widths, strict=True)]

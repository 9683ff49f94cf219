"""A table of results, made once and then shown, printed or copied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import category, east_asian_width

import numpy as np

from engine.text.format import figure
from engine.text.terminal import is_unicode, spelled

Cell = str | int | float


class ThreeDigits(float):
    """A figure, such as a p-value, that is shown to three significant digits."""


@dataclass(frozen=True)
class ResultTable:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    starts_page: bool = False

    @classmethod
    def of(cls, columns: Mapping[str, Iterable[Any]], title: str = "") -> "ResultTable":
        cells = (column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values())
        return cls(list(columns), list(zip(*cells, strict=True)), title)

    def part(self, columns: slice, title: str, leading: int = 1) -> "ResultTable":
        """The leading columns, which name the rows, and these others."""
        rows = [[*row[:leading], *row[columns]] for row in self.rows]
        return ResultTable([*self.header[:leading], *self.header[columns]], rows, title)

    def is_numeric(self, column: int) -> bool:
        return any(not isinstance(row[column], str) for row in self.rows)


def cell_text(cell: Cell, digits: int = 5) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int):
        return f"{cell:,}"
    return figure(cell, 3 if isinstance(cell, ThreeDigits) and digits < 10 else digits)


def aligned(table: ResultTable, encoding: str = "utf-8") -> str:
    """As plain text in columns, for a terminal."""
    columns = [
        _padded([name, *(cell_text(row[index], 6) for row in table.rows)], table.is_numeric(index), encoding)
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

"""A table of results as strips. Columns that do not fit across the page go into a further table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap, zip_longest

from engine.output.report.blocks import Text
from engine.progress import checkpoint
from engine.text.line_breaks import phrases
from engine.text.result_table import ResultTable, cell_text, printable
from engine.text.translation import _
from gui.export.pdf.strips import TEXT_WIDTH, Box, Face, Strip, Typesetter, Words, kept_together, kept_with_next
from gui.theme import LIGHT

_PADDING = 50
_WIDEST_UNBROKEN = 0.45 * TEXT_WIDTH
"""So that the names of the rows and any one other column always fit."""
_MOST_ROWS_TOGETHER = 12
_MOST_LINES_IN_A_CELL = 8


@dataclass(frozen=True)
class _Column:
    heading: str
    texts: Sequence[str]
    numeric: bool
    least: float
    """The width below which a word would break."""
    most: float
    """The width at which every cell is one line."""
    indent: float = 0


def table_strips(table: ResultTable, setter: Typesetter) -> list[Strip]:
    columns = _folded([_measured(table, index, setter) for index in range(len(table.header))])
    columns[1:] = starmap(_apart, pairwise(columns))
    continued = _("{title} (continued)").format(title=table.title) if table.title else ""
    strips: list[Strip] = []
    for group in _groups(columns):
        widths = _widths(group)
        header = [_row([column.heading for column in group], group, widths, setter.header, LIGHT.muted)]
        header = header if any(table.header) else []
        above = _top(continued, header, setter)
        cells = list(zip_longest(*(column.texts for column in group), fillvalue=""))
        if strips:  # A further table may hold only remarks, which few rows have.
            cells = [row for row in cells if any(row[1:])] or cells
        together = len(cells) if table.unbroken else _MOST_ROWS_TOGETHER
        rows = kept_together([_row(row, group, widths, setter.cell, LIGHT.grid) for row in cells], together)
        strips += above if strips else _top(table.title, header, setter)
        strips += [rows[0], *(replace(row, continuation=above) for row in rows[1:])]
    return strips


def _top(title: str, header: list[Strip], setter: Typesetter) -> list[Strip]:
    above = setter.text(Text(title, "subheading")) if title else [Strip(0, [], 40)]
    return kept_with_next([*above, *header])


def _measured(table: ResultTable, index: int, setter: Typesetter) -> _Column:
    checkpoint()
    heading, texts = printable(table.header[index]), [printable(cell_text(row[index])) for row in table.rows]
    numeric, cell, header = table.is_numeric(index), setter.cell.width, setter.header.width
    words = texts if numeric else [phrase for text in set(texts) for phrase in phrases(text.replace("×", "× "))]
    least = max([*map(cell, words), *map(header, phrases(heading))]) + 2 * _PADDING + 1
    most = max([*map(cell, texts), header(heading)]) + 2 * _PADDING + 1
    # A short name stays on one line, though it has several words.
    least = max(least, min(max(map(cell, texts)) + 2 * _PADDING + 1, TEXT_WIDTH / 5))
    return _Column(heading, texts, numeric, min(least, _WIDEST_UNBROKEN), most)


def _folded(columns: list[_Column]) -> list[_Column]:
    """A long list of names and figures is set in two or three parts, side by side."""
    count, parts = len(columns[0].texts), min(3, int(TEXT_WIDTH // sum(column.most + _PADDING for column in columns)))
    if len(columns) != 2 or parts < 2 or count <= 2 * _MOST_ROWS_TOGETHER:
        return columns
    length = -(-count // parts)
    starts = range(0, count, length)
    return [replace(column, texts=column.texts[start : start + length]) for start in starts for column in columns]


def _apart(before: _Column, column: _Column) -> _Column:
    """Text, which is aligned left, keeps its distance from figures, which are aligned right."""
    indent = 2 * _PADDING * (before.numeric and not column.numeric)
    return replace(column, indent=indent, least=column.least + indent, most=column.most + indent)


def _groups(columns: list[_Column]) -> list[list[_Column]]:
    """As few as fit, as even as can be. Each starts with the names of the rows."""
    names, *others = columns

    def filled(most: int) -> Iterator[list[_Column]]:
        group = [names]
        for column in others:
            if len(group) > most or sum(each.least for each in (*group, column)) > TEXT_WIDTH:
                yield group
                group = [names]
            group.append(column)
        yield group

    return min((list(filled(most)) for most in range(1, len(columns) + 1)), key=len)


def _widths(columns: list[_Column]) -> list[float]:
    """A table is as wide as the page, or half as wide if it needs no more."""
    least, most = sum(column.least for column in columns), sum(column.most for column in columns)
    if most > TEXT_WIDTH:
        share = (TEXT_WIDTH - least) / (most - least)
        return [column.least + share * (column.most - column.least) for column in columns]
    spare = (TEXT_WIDTH / 2 if most <= TEXT_WIDTH / 2 and len(columns) <= 3 else TEXT_WIDTH) - most
    return [column.most + spare / len(columns) for column in columns]


def _row(texts: Sequence[str], columns: list[_Column], widths: list[float], face: Face, rule: str) -> Strip:
    checkpoint()
    marks: list[Words | Box] = []
    left, count, padding = 0.0, 1, 0.15 * face.line
    for text, column, width in zip(texts, columns, widths, strict=True):
        lines = face.lines(text, width - 2 * _PADDING - column.indent)
        if len(lines) > _MOST_LINES_IN_A_CELL:
            lines[_MOST_LINES_IN_A_CELL - 1 :] = ["…"]
        for index, line in enumerate(lines):
            x = width - _PADDING - face.width(line) if column.numeric else _PADDING + column.indent
            marks.append(Words(left + x, padding + index * face.line, line, face))
        left, count = left + width, max(count, len(lines))
    height = count * face.line + 2 * padding
    return Strip(height, [*marks, Box(0, height - 2, left, 4, rule)])

"""Which rows under the header are data: not empty rows, remarks, repeated names, footnotes or another table."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Ints
from engine.data.parse.raw import Grid, rows_of
from engine.data.read.layout.header import Header, Line

_FOOTNOTE = re.compile(
    r"[*†※©]|[(（]?(?:注|出典|出所|資料|備考|単位)|(?:notes?|sources?)\b|\(?[0-9]+ rows|[^:]+: ", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Body:
    rows: Ints
    empty: int = 0
    """Empty rows between rows of data."""
    remarks: int = 0
    """Comments, rules and repeats of the header."""
    footnotes: int = 0
    other_table: int | None = None
    """The row at which one starts."""


def find_body(grid: Grid, header: Header, head: list[Line]) -> Body:
    filled = np.zeros(len(grid[0]), bool)
    for column in grid:
        filled |= column.filled
        if filled.all():
            break
    kept = filled.copy()
    kept[: header.start] = False
    text_rows = _without_values(grid, header, kept)
    names = [head[row].cells for row in header.rows]
    remarks = _remarks(grid, text_rows, names)
    kept[remarks] = False
    text_rows = np.setdiff1d(text_rows, remarks, assume_unique=True)
    other = _other_table(grid, header, text_rows, filled, kept)
    if other is not None:
        kept[other:] = False
    rows = np.flatnonzero(kept)
    footnotes = _footnotes(grid, header, rows, filled)
    rows = rows[: len(rows) - footnotes]
    empty = int(np.count_nonzero(~filled[rows[0] : rows[-1]])) if len(rows) else 0
    return Body(rows, empty, int(np.count_nonzero(remarks < (other or len(kept)))), footnotes, other)


def _without_values(grid: Grid, header: Header, kept: Flags) -> Ints:
    """The rows in which no numeric column holds anything like a number: all that need a closer look."""
    suspect = kept.copy()
    numeric = [grid[index] for index in sorted(header.numeric)]
    for column in numeric:
        suspect &= ~column.numbers
        if not suspect[1000:].any():
            break
    rows = np.flatnonzero(suspect)
    for column in numeric:
        if len(rows):
            cells = column.take(rows)
            rows = np.delete(rows, np.append(cells.where(r"^[^\p{L}#]*\d"), np.flatnonzero(cells.numbers)))
    comments = grid[0].where("^# ")
    return np.union1d(rows, comments[kept[comments]])


def _remarks(grid: Grid, text_rows: Ints, names: list[list[str]]) -> Ints:
    if not len(text_rows):
        return text_rows
    candidates = [grid[0].take(text_rows).where("^(#|```|[-=_]{3,}$)")]
    for cells in names:
        index = next((index for index, cell in enumerate(cells) if cell), 0)
        column = grid[index].take(text_rows)
        candidates.append(column.rows[(column.texts.str.strip_prefix("\ufeff") == cells[index]).to_numpy()])
    rows = text_rows[np.unique(np.concatenate(candidates))]
    lines = [Line([cell.lstrip("\ufeff") for cell in cells]) for cells in rows_of(grid, rows)]
    remarks: Ints = rows[np.array([line.cells in names or _is_comment(line) for line in lines], bool)]
    return remarks


def _is_comment(line: Line) -> bool:
    if all(re.fullmatch("[-=_]{3,}|", cell) for cell in line.cells):
        return True
    return line.is_remark and not line.values and (len(line.filled) == 1 or line.cells[0].startswith("# "))


def _other_table(grid: Grid, header: Header, text_rows: Ints, filled: Flags, kept: Flags) -> int | None:
    """After an empty row: new names over the numeric columns, or rows with numbers only where this table has none."""
    if not header.numeric:
        return None
    first = int(np.argmax(kept))
    for row in text_rows[(text_rows > first) & ~filled[text_rows - 1]][:50].tolist():
        ahead = row + np.flatnonzero(kept[row : row + 8])
        lines = [Line(cells) for cells in rows_of(grid, ahead)]
        labels = next((index for index, line in enumerate(lines) if line.values), 0)
        names, data = max(lines[: labels or 1], key=lambda line: len(line.words)), lines[labels:]
        if not labels or len(names.words) < 2:
            continue
        renamed = {names.cells[index] for index in names.words & header.numeric}
        elsewhere = len(data) > 1 and not any(line.values & header.numeric for line in data)
        if elsewhere or len(renamed) >= min(2, len(header.numeric), len(data[0].values)):
            return int(row)
    return None


def _footnotes(grid: Grid, header: Header, rows: Ints, filled: Flags) -> int:
    """How many of the last rows are footnotes. A row to predict, which may have only a label, is not one."""
    if not len(rows) or len(Line(rows_of(grid, rows[-1:])[0]).values) > 1:
        return 0
    last = rows[-60:]
    lines = [Line(cells) for cells in rows_of(grid, last)]
    if not header.numeric and all(len(line.filled) < 2 for line in lines):
        return 0
    count = 0
    for place in reversed(range(1, len(lines))):
        line, row = lines[place], int(last[place])
        index = min(line.filled)
        text = line.cells[index]
        marked = bool(_FOOTNOTE.match(text))
        if index not in line.words or (line.values and not (marked and len(line.filled) == 2 < len(header.numeric))):
            break
        column = grid[index].take(rows[: len(rows) - len(lines) + place])
        if (column.texts == text).any():
            break
        if index in header.numeric:
            prose = len(re.findall(r"[^\W\d]", text)) > 3 and (len(line.filled) == 1 or " " in text)
        else:
            longest = np.median(column.texts.tail(200).str.len_chars().to_numpy()) if len(column.texts) else 0
            apart = not filled[row - 1] and len(line.filled) == 1 and len(header.numeric) > 1
            prose = len(line.filled) < 3 and (apart or (len(text) > max(20, 3 * longest) and bool(header.numeric)))
        if prose or (marked and (header.numeric or len(line.filled) == 1)):
            count = len(lines) - place
    return count

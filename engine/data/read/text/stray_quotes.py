"""Quotation marks that are characters, such as ditto marks, and would join cells or lines if they were obeyed."""

from __future__ import annotations

import io
import re
from collections import Counter

import numpy as np
import polars as pl

from engine.data.parse.numbers import is_missing, is_number
from engine.data.parse.raw import Grid, Row

_SAMPLE_LINES = 200


def without_stray_quotes(text: str, rows: list[Row], separator: str) -> tuple[list[Row], int]:
    """The records of `text`, and how many of its lines were split again as if they had no quotes.

    That is done where each line of a record then has the table's count of cells, and numbers in its columns of numbers.
    """
    if '"' not in text or not separator:
        return rows, 0
    lines = io.StringIO(text, newline="").readlines()
    sample = [_cells(line, separator) for line in lines[:_SAMPLE_LINES] if separator in line]
    unquoted = [line.count(separator) + 1 for line in lines[:_SAMPLE_LINES] if separator in line and '"' not in line]
    width = Counter(unquoted or map(len, rows)).most_common(1)[0][0]
    if len(rows) == len(lines) and all(len(row) >= width for row in rows):
        return rows, 0
    columns = zip(*(cells for cells in sample if len(cells) == width), strict=True)
    numeric = [index for index, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > len(cells)]
    result, start, count = [], 0, 0
    for row in rows:
        own = lines[start : (start := start + 1 + len(re.findall(r"\r\n?|\n", ",".join(row))))]
        plain = [_cells(line, separator) for line in own if line.strip()] if len(own) > 1 or len(row) < width else []
        joined = len(plain) > 1 or (len(plain) == 1 and plain[0].count('"') > 1)
        if joined and all(_is_row(cells, width, numeric) for cells in plain):
            result += [_cells(line, separator) for line in own]
            count += len(plain)
        else:
            result.append(row)
    return result, count


def _cells(line: str, separator: str) -> Row:
    return [
        cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
        for cell in line.rstrip("\r\n").split(separator)
    ]


def _is_row(cells: Row, width: int, numeric: list[int]) -> bool:
    if len(cells) != width:
        return False
    values = [cells[index] for index in numeric if cells[index] != '"' and not is_missing(cells[index])]
    return bool(values) and all(is_number(value.strip('"') if len(values) > 2 else value) for value in values)


def may_have_stray_quotes(block: bytes, grid: Grid, separator: str) -> bool:
    """Whether lines were joined into a cell that holds a number between separators, or two ditto marks into one."""
    if b'"' not in block:
        return False
    dittos = (
        f'{before}"{separator}"{after}'.encode() for before in ("\n", separator) for after in (separator, "\r", "\n")
    )
    if not grid[-1].filled.all() and any(ditto in block for ditto in dittos):
        return True
    if np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")) < len(grid[0]) + block.endswith(b"\n"):
        return False
    mark = pl.escape_regex(separator)
    return any(len(column.where(rf"(?m)(^|{mark}) *-?[0-9.,]+ *({mark}|\r?$)")) for column in grid)

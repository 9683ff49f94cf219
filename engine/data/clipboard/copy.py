"""Blocks of cells, and their text for the clipboard."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints
from engine.data.column import Column, Convention, Texts, as_texts, plain_texts
from engine.data.formula_escape import escape_formulas
from engine.data.write.files import delimited_lines
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.translation import _

_BLOCK_CELLS = 200_000
_MIN_BLOCK_ROWS = 1000
"""Each column of a block has a fixed cost in polars calls, so blocks are never very short."""


@dataclass(frozen=True, eq=False)
class Area:
    """A block of cells, by ascending positions."""

    rows: Ints
    columns: Sequence[int]


def joined(areas: Sequence[Area]) -> Area:
    """Areas that share their rows or their columns, as one block."""
    if len(areas) == 1:
        return areas[0]
    rows = np.sort(np.concatenate([area.rows for area in areas]))
    whole = Area(rows[np.diff(rows, prepend=-1) > 0], sorted({index for area in areas for index in area.columns}))
    if len(whole.rows) * len(whole.columns) > sum(len(area.rows) * len(area.columns) for area in areas):
        raise Refusal("ragged_selection", _("Select blocks that share their rows or their columns."))
    return whole


def tab_separated(columns: Sequence[Column], names: bool = False, decimal_comma: bool = False) -> Iterator[bytes]:
    """Pieces of UTF-8 for a spreadsheet: every digit, and an apostrophe before text that it would run."""
    convention = Convention("," if decimal_comma else ".")
    length, step = len(columns[0]), max(_BLOCK_CELLS // len(columns), _MIN_BLOCK_ROWS)
    if names:
        yield _lines([escape_formulas(as_texts([column.name])) for column in columns])
    for start in range(0, length, step):
        checkpoint(start / length)
        rows = np.arange(start, min(start + step, length))
        lines = _lines([_for_spreadsheet(column.take(rows), convention) for column in columns])
        yield lines if length + names > 1 else lines.removesuffix(b"\n")


def _for_spreadsheet(column: Column, convention: Convention) -> Texts:
    if column.kind == "text" or column.role == "code" or column.doubt:
        return escape_formulas(column.texts())
    plain = plain_texts(column.values, column.kind, convention)
    return plain if column.typed is None else plain.fill_null(escape_formulas(column.typed))


def _lines(columns: list[Texts]) -> bytes:
    return delimited_lines(columns, "\t", "\n").encode()

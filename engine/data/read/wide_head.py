"""Parsing the first rows of a wide file in one pass.

A large file's first rows stay text until its header is found. Parsing them column by column has a fixed cost for each,
which would make a file of 1,000 columns take half as long again to read.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from engine.data.column import Mark
from engine.data.parse.column_type import UntypedColumn, is_plain
from engine.data.parse.numbers import Numerals
from engine.data.parse.raw import RawColumn

_FEWEST_COLUMNS = 20


def parse_heads_together(untyped_columns: Sequence[UntypedColumn]) -> tuple[list[UntypedColumn], Mark | None]:
    """The columns, made numeric where all texts are plain, unambiguous numbers; and the mark that those prove."""
    untyped_columns = list(untyped_columns)
    mark: Mark | None = None
    few = [
        k
        for k, untyped in enumerate(untyped_columns)
        if 0 < 4 * len(untyped.raw.rows) < untyped.stored and not untyped.given_kind
    ]
    if len(few) < _FEWEST_COLUMNS:
        return untyped_columns, mark
    texts = pl.concat([untyped_columns[k].raw.texts for k in few], rechunk=True)
    numerals = Numerals.of(texts)
    values = numerals.values(".", "")
    plain, proving = is_plain(texts, values, "."), numerals.fit_point & ~numerals.fit_comma
    start = 0
    for k in few:
        untyped = untyped_columns[k]
        cells = slice(start, start := start + len(untyped.raw.rows))
        proves = 2 * np.count_nonzero(proving[cells]) > len(untyped.raw.rows)
        if plain[cells].all() and (proves or not numerals.ambiguous[cells].any()) and not untyped.holds_months:
            untyped_columns[k] = replace(untyped, raw=RawColumn.numeric(untyped.merged_values(values[cells])))
            mark = "." if proving[cells].any() else mark
    return untyped_columns, mark

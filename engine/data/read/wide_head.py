"""A large file's first rows come as text. Reading them takes a millisecond a column, so many columns go in one pass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from engine.data.column import Mark
from engine.data.parse.column_type import Draft, is_plain
from engine.data.parse.numbers import Numerals
from engine.data.parse.raw import RawColumn

_FEWEST_COLUMNS = 20


def pooled(drafts: Sequence[Draft]) -> tuple[list[Draft], Mark | None]:
    """The drafts, with numbers for their texts where all are plain and in no doubt, and the mark that those proved."""
    drafts = list(drafts)
    mark: Mark | None = None
    few = [k for k, draft in enumerate(drafts) if 0 < 4 * len(draft.raw.rows) < draft.stored and not draft.given_kind]
    if len(few) < _FEWEST_COLUMNS:
        return drafts, mark
    texts = pl.concat([drafts[k].raw.texts for k in few], rechunk=True)
    numerals = Numerals.of(texts)
    values = numerals.values(".", "")
    plain, proving = is_plain(texts, values, "."), numerals.fit_point & ~numerals.fit_comma
    start = 0
    for k in few:
        draft = drafts[k]
        cells = slice(start, start := start + len(draft.raw.rows))
        proves = 2 * np.count_nonzero(proving[cells]) > len(draft.raw.rows)
        if plain[cells].all() and (proves or not numerals.ambiguous[cells].any()) and not draft.holds_months:
            drafts[k] = replace(draft, raw=RawColumn.numeric(draft.among_stored(values[cells])))
            mark = "." if proving[cells].any() else mark
    return drafts, mark

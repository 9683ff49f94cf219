"""Finding a text among the cells."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from engine.data.column import Column, Texts
from engine.progress import checkpoint


def find(columns: Sequence[Column], text: str, after: tuple[int, int], backwards: bool) -> tuple[int, int] | None:
    """The row and column of the next cell that holds the text, in any case or width, wrapping at the end."""
    width, wanted = len(columns), _folded(pl.Series([text]))[0]
    places = [np.empty(0, np.int64)]
    for index, column in enumerate(columns):
        checkpoint(index / width)
        # Plainly written values have nothing to fold.
        texts = (column if column.typed is None else replace(column, typed=_folded(column.typed))).texts()
        holds = texts.str.contains(wanted, literal=True).fill_null(False)
        places.append(np.flatnonzero(holds.to_numpy()) * width + index)
    if not len(found := np.concatenate(places)):
        return None
    ahead = (found - (after[0] * width + after[1])) * (-1 if backwards else 1)
    return divmod(int(found[np.argmin((ahead - 1) % (len(columns[0]) * width))]), width)


def _folded(texts: Texts) -> Texts:
    return texts.str.normalize("NFKC").str.to_lowercase()

"""Text into values: the one parser for importing, typing and pasting."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import polars as pl

from engine.arrays import Flags
from engine.data.column import Column, Convention, Kind, Texts
from engine.problems import Problem

OPEN = Convention()


def parse_column(name: str, texts: Texts, kind: Kind | None = None, convention: Convention = OPEN) -> Column:
    """A column from its cells. Whatever is not given is decided from all of them."""
    like = Column(0, name, np.empty(0), kind=kind or "number", convention=convention)
    column = parse_cells(texts, like)
    if kind is None and 2 * unreadable(column).sum() > column.filled.sum():
        return parse_cells(texts, replace(like, kind="text"))
    return column


def parse_cells(texts: Texts, like: Column) -> Column:
    """Cells read in the kind and convention of `like`. Text that is no value stays as typed."""
    texts = texts.replace("", None)
    if like.kind == "text":
        return replace(like, values=np.full(len(texts), np.nan), typed=texts)
    values = texts.str.strip_chars().cast(pl.Float64, strict=False).to_numpy()
    return replace(like, values=np.where(np.isfinite(values), values, np.nan), typed=texts)


def unreadable(column: Column) -> Flags:
    """The cells that hold text that is neither a value nor a word for missing."""
    return column.filled & ~column.present


def doubt_of(column: Column) -> Problem | None:
    """What the cells of a doubtful column leave open, with a remedy for each choice."""
    return None

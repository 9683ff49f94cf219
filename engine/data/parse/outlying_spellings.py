"""Cells spelled unlike their column, whose face value is probably not what was meant: 6.5 among percentages."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.column import Column, Mark
from engine.data.parse.numbers import MULTIPLES, Numerals
from engine.data.parse.raw import matches

SIGNS = {0.01: "%"} | {float(multiple): sign for sign, multiple in MULTIPLES.items()}
"""What is written after the digits, by the factor that it stands for."""

_SAMPLE_ROWS = 400
_OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}


def sample_of(column: Column) -> Column:
    """Cells with a value, from all over the column."""
    rows = np.flatnonzero(column.present)
    return column.take(rows[:: len(rows) // _SAMPLE_ROWS + 1])


@dataclass(frozen=True, eq=False)
class Spelling:
    """How each of some cells is written."""

    numerals: Numerals

    @classmethod
    def of(cls, cells: Column) -> Spelling:
        return cls(Numerals.of(cells.texts().fill_null("")))

    @cached_property
    def scales(self) -> Floats:
        """0.01 for a percentage, 10,000 for 万, and 1 for neither."""
        scales = np.array([affixes.scale for affixes in self.numerals.distinct_affixes], float)
        return scales[self.numerals.affix_index]

    def has(self, mark: Mark) -> Flags:
        return matches(self.numerals.bodies.str.contains(mark, literal=True))


@dataclass(frozen=True, eq=False)
class Style:
    """How most of a column is written, judged from a sample of it."""

    sample: Column

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling.of(self.sample)

    @cached_property
    def unit(self) -> str:
        return next((unit for unit, _count in self._spelling.numerals.units().most_common(1)), "")

    @cached_property
    def scale(self) -> float | None:
        """The factor that at least half of the cells have. Of two halves, it is the one that is written."""
        scales, counts = np.unique(self._spelling.scales, return_counts=True)
        usual = [scale for scale, count in zip(scales, counts, strict=True) if 2 * count >= max(counts.sum(), 3)]
        return float(max(usual, key=lambda scale: scale != 1)) if usual else None

    @cached_property
    def stray_mark(self) -> Mark | None:
        """The mark that few cells have, and those only before three digits, where many have the other."""
        spelling = self._spelling
        for stray, usual in _OTHER_MARK.items():
            strays, usuals = spelling.has(stray), spelling.has(usual)
            if usuals.sum() >= max(2, 2 * strays.sum()) and spelling.numerals.ambiguous[strays].all():
                return stray
        return None

    def rescaled(self, spelling: Spelling, values: Floats) -> Floats:
        """For a cell that lacks the column's % or 万, or alone has one, its value if written like the others."""
        if self.scale is None:
            return np.full(len(values), np.nan)
        odd = (spelling.scales != self.scale) & ((spelling.scales == 1) | (self.scale == 1))
        with np.errstate(over="ignore"):
            meant = values / spelling.scales * self.scale
        return np.where(odd & np.isfinite(meant), meant, np.nan)

    def with_other_mark(self, spelling: Spelling) -> Floats:
        """Each cell's value if its decimal mark is not the column's."""
        return spelling.numerals.values(_OTHER_MARK[self.sample.convention.decimal or "."], self.unit)

    def doubtful(self, spelling: Spelling, values: Floats) -> Flags:
        """The cells that fit the column better when read in its style than at face value."""
        flags, sizes = np.zeros(len(values), bool), np.abs(self.sample.values)
        if self.scale is not None:
            usual, meant = sizes[self._spelling.scales == self.scale], self.rescaled(spelling, values)
            face = _distance(values, usual)
            flags |= _distance(meant, usual) <= face
            if self.scale == 0.01:  # 0.5 among 5% and 12% is far from them either way.
                flags |= np.isfinite(meant) & (face > 2)
        if self.stray_mark and (strays := spelling.has(self.stray_mark) & spelling.numerals.ambiguous).any():
            usual = sizes[~self._spelling.has(self.stray_mark)]
            face = _distance(values, usual)
            flags |= strays & (face > 10) & (_distance(self.with_other_mark(spelling), usual) < face)
        return flags


def _distance(values: Floats, usual: Floats) -> Floats:
    """By what factor each value lies outside the range of the usual sizes: 1 inside it, and NaN for a zero."""
    sizes, usual = np.where(values == 0, np.nan, np.abs(values)), usual[usual > 0]
    if not len(usual):
        return np.full(len(values), np.nan)
    with np.errstate(over="ignore"):
        factors: Floats = np.maximum(usual.min() / sizes, sizes / usual.max())
    return np.maximum(1, factors)


def outlying(cells: Column, like: Column | None = None) -> Flags:
    """The cells that are doubtful among the others, and among those of the column `like` if they are entered in it."""
    sample = sample_of(cells) if like is None else sample_of(like).followed_by(sample_of(cells))
    style = Style(replace(sample, convention=cells.convention))
    if sample.typed is None and cells.typed is None:
        return np.zeros(len(cells), bool)
    # Only the few cells that could be doubtful are taken apart again.
    signs, typed = "[%％千万億兆]", cells.blank(len(cells)).texts() if cells.typed is None else cells.typed
    odd: Flags = matches(typed.str.contains(signs)) == (style.scale == 1) if style.scale else np.zeros(len(cells), bool)
    if style.stray_mark:
        odd |= matches(cells.texts().str.contains(style.stray_mark, literal=True))
    if len(rows := np.flatnonzero(odd := odd & cells.present)):
        odd[rows] = style.doubtful(Spelling.of(cells.take(rows)), cells.values[rows])
    return odd

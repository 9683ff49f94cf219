"""The forms in which a column may enter a suggested model, and their terms in the searched rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import ceil

import numpy as np

from engine.analysis.suggestion.candidates import Candidates
from engine.analysis.suggestion.searched_rows import SearchedRows
from engine.arrays import Floats, Ints
from engine.data.column import Column
from engine.data.table import Table
from engine.model.spec import Feature, Product, factors_of
from engine.model.terms import basis_for
from engine.model.terms.basis import blanks
from engine.model.terms.levels import coded
from engine.model.terms.spline import BSpline, knots_for
from engine.problems import Refusal

Part = Feature | Product

_SPLINES = {2: 25, 3: 50, 5: 100, 8: 500}
"""By the number of terms, the rows that it needs."""
_MOST_LEVELS = 100
_FEW_LEVELS = 5
_LEVELS_IN_ALL = 2000
_LONG_TAIL = 4
"""Standard deviations. Carried on from so far out, a line under a logarithm would give a wild forecast."""
_POWER_LAW = 0.7
"""The R² between logarithms from which a feature sets the scale of the target."""
_FEW_VALUES = 12
"""A number with no more values may be a category."""


class Forms:
    def __init__(self, whole: Table, sample: SearchedRows, usable: Candidates) -> None:
        self._whole, self._sample, self._seasons, self._codes = whole, sample, usable.seasons, usable.codes
        count = len(usable.columns)
        self._room = min(_MOST_LEVELS, max(8, _LEVELS_IN_ALL // max(count, 1)))
        self._most_levels = max(3, min(self._room, len(sample.rows) // 4))
        self._terms: dict[Feature, Floats] = {}
        self._values: dict[Feature, Floats] = {}
        self._distinct: dict[Feature, tuple[Floats, Ints]] = {}
        self._indicators: set[int] = set()
        self._forms: dict[int, list[Feature]] = {}

    def of(self, column: int) -> list[Feature]:
        """The simplest first. None if it does not vary."""
        if column not in self._forms:
            cells = self._sample.table.column(column)
            has_levels = cells.kind == "text" or column in self._codes
            self._forms[column] = self._categories(cells) if has_levels else self._numbers(cells)
            for season in (replace(each, pool=1) for each in self._seasons if each.column == column):
                with suppress(Refusal):  # A few rows may have nearly as many weekdays or months.
                    self.factor_terms(season)
                    self._forms[column].append(season)
        return self._forms[column]

    def _numbers(self, column: Column) -> list[Feature]:
        values = column.values[self._sample.rows]
        values = np.sort(values[~np.isnan(values)])
        distinct = np.count_nonzero(np.diff(values)) + 1
        line = Feature(column.id)
        if distinct == 2 and (values[0], values[-1]) == (0, 1):
            self._indicators.add(column.id)
        if distinct <= 2 or column.kind == "date":  # The bends of a trend say nothing of its future.
            return [line] if len(values) and (distinct > 1 or len(values) < len(self._sample.rows)) else []
        forms, curved = [line], line
        if values[0] > 0 and values[-1] > 2 * values[0] and not (self._whole.column(column.id).values <= 0).any():
            forms.append(replace(line, log=True))
            curved = forms[-1] if _skew(np.log(values)) < _skew(values) else line
        forms += [replace(curved, spline=k) for k, rows in _SPLINES.items() if len(values) >= rows and distinct > k + 1]
        return forms + (self._categories(column)[:1] if distinct <= _FEW_VALUES and not (values % 1).any() else [])

    def _categories(self, column: Column) -> list[Feature]:
        """With few levels pooled, and with most. A level with one outcome has no estimate, so small ones are pooled."""
        sample = self._sample
        codes = coded(column)[0][sample.rows] + 1
        counts = np.bincount(codes)
        least = 2
        if sample.likelihood:
            sides = np.bincount(codes, sample.likelihood.sides(sample.observed))
            pure = np.abs(sides) == counts
            least = max(5, counts[pure & (counts < 30)].max(initial=0) + 1)
        ranked = np.append(np.sort(counts)[::-1], np.zeros(_MOST_LEVELS + 1, int))
        forms: dict[int, Feature] = {}
        for most in (self._most_levels, _FEW_LEVELS):
            pool = min(max(least, ranked[most] + 1), ranked[0])
            if sample.likelihood and abs(sides[counts < pool].sum()) == counts[counts < pool].sum() > 0:
                pool = min(counts[counts >= pool].min() + 1, ranked[0])
            kept = int((counts >= pool).sum())
            if counts.max() > 1 and counts.max() < len(codes):
                forms.setdefault(
                    kept, Feature(column.id, category=column.kind != "text", pool=int(pool / sample.share))
                )
        return [*forms.values()]

    def widest(self, column: int) -> Feature:
        """The simplest form but, for a category that has few enough, with every level. That needs a penalty."""
        simplest, sample = self.of(column)[0], self._sample
        if not self.is_category(simplest) or sample.share < 1:
            return simplest
        levels = np.count_nonzero(np.bincount(coded(sample.table.column(column))[0][sample.rows] + 1))
        return replace(simplest, pool=1) if levels <= min(0.68 * len(sample.rows), self._room) else simplest

    def is_category(self, feature: Feature) -> bool:
        return feature.pool > 0

    def terms(self, part: Part) -> Floats:
        """A row for each, standardised. A product's factors are centred, which beside their features is the same."""
        if isinstance(part, Product):
            first, second = map(self.factor_terms, part.factors)
            return _standardise((first[:, None] * second).reshape(-1, first.shape[1]))
        terms, column = self.factor_terms(part), self._sample.table.column(part.column)
        if self.is_category(part) or column.count == len(column):
            return terms
        blank = blanks(column)[self._sample.rows]
        return np.vstack([terms, standardised(blank[None].astype(float))]) if blank.any() else terms

    def factor_terms(self, feature: Feature) -> Floats:
        """Without the mark of blanks."""
        if feature.spline and feature not in self._terms:
            line = replace(feature, spline=0)
            straight = self.factor_terms(line)[0]
            knots = knots_for(self._values[line], feature.spline)
            if line not in self._distinct:
                self._distinct[line] = np.unique(self._values[line], return_inverse=True)
            values, places = self._distinct[line]
            bends = (BSpline.about(knots, place).at(values)[places] for place in range(1, len(knots) - 1))
            self._terms[feature] = _standardise(np.array([straight, *bends]))
        if feature not in self._terms:
            sample = self._sample
            own = replace(feature, pool=ceil(feature.pool * sample.share)) if feature.pool else feature
            basis = basis_for(sample.table, own, fill=True)
            column = sample.table.column(feature.column)
            basis = basis.learn(column, sample.used & basis.usable(column), True)
            scaled = self._values[feature] = basis.scaled(basis.read(sample.table)[sample.rows])
            terms = np.array([basis.multiplicands(part, scaled)[0] for part in basis.parts(own, True)])
            if (unread := np.isnan(scaled)).any():
                terms[:, unread] = terms[:, ~unread].mean(axis=1, keepdims=True)
                self._values[feature] = np.where(unread, scaled[~unread].mean(), scaled)  # For its splines.
            self._terms[feature] = standardised(terms)
        return self._terms[feature]

    def clipped(self, parts: Sequence[Part], log_target: bool, close: bool) -> list[Part]:
        """So that a new row far outside the data gets a sane forecast. The fit stays the same.

        A curve stops at the ends of the data, and a line carries on for a margin. So do collinear columns of a plain
        target, whose large terms would stop cancelling if one alone were held. Under a link, several lines that carry
        on would multiply up, so they stop. A model of lines alone that fits `close`ly is left to extrapolate.
        """
        factors = [factor for part in parts for factor in factors_of(part)]
        plain = not (log_target or self._sample.likelihood)
        if plain and close and len(factors) == len(parts) and not any(each.log or each.spline for each in factors):
            return list(parts)
        curved = {each.column for each in factors if each.spline}
        multiplied = {each.column for part in parts if isinstance(part, Product) for each in part.factors}

        lines = {each.column: self.factor_terms(each)[0] for each in factors if not self.is_category(each)}
        straight = lines.keys() - curved - self._indicators - {each.column for each in factors if each.log}
        collinear = zip(lines, _collinear([*lines.values()]), strict=True) if plain else ()
        cancelling = {column for column, tied in collinear if tied} - multiplied

        def with_clip(feature: Feature) -> Feature:
            column = self._sample.table.column(feature.column)
            if self.is_category(feature) or column.id in self._indicators:
                return feature
            stops = column.id in curved or (column.id in multiplied and column.kind != "date")
            if not (plain or feature.log or column.kind == "date"):
                stops = stops or len(straight) > 1 or np.abs(self.factor_terms(feature)).max() > _LONG_TAIL
            stops = stops and not self._scales_the_target(feature)
            return replace(feature, clip=True, margin=int(column.id in cancelling or not stops))

        changed = {factor: with_clip(factor) for factor in dict.fromkeys(factors)}
        return [Product(tuple(changed[factor] for factor in factors_of(part))) for part in parts]

    def _scales_the_target(self, feature: Feature) -> bool:
        """Whether the target follows a power of it, as sales do a shop's size. That lasts beyond the data."""
        if not (feature.log and self._sample.may_take_logarithm):
            return False
        return bool((self.factor_terms(feature)[0] @ self._log_target / len(self._log_target)) ** 2 > _POWER_LAW)

    @cached_property
    def _log_target(self) -> Floats:
        return np.asarray(standardised(np.log(self._sample.observed)[None])[0])


def slot_of(part: Part) -> frozenset[tuple[int, str | None]]:
    """A model has at most one part with the same."""
    return frozenset((factor.column, factor.season) for factor in factors_of(part))


def standardised(terms: Floats) -> Floats:
    return _standardise(terms / (np.abs(terms).max(axis=1, keepdims=True) + 1e-300))


def _standardise(terms: Floats) -> Floats:
    """In place, for terms of a size near 1."""
    terms -= terms.sum(axis=1, keepdims=True) / terms.shape[1]
    spreads = np.sqrt(np.einsum("ij,ij->i", terms, terms) / terms.shape[1])
    terms *= 1 / np.where(spreads > 1e-13, spreads, np.inf)[:, None]
    return np.asarray(terms)


def _collinear(lines: list[Floats]) -> list[bool]:
    """Whether each of these standardised terms has a variance inflation factor over 100."""
    if not lines:
        return []
    matrix = np.array(lines)
    correlations = matrix @ matrix.T / matrix.shape[1] + 1e-9 * np.eye(len(lines))
    return [bool(inflation > 100) for inflation in np.linalg.inv(correlations).diagonal()]


def _skew(values: Floats) -> float:
    """Its size, of sorted values."""
    centred = (values - values.mean()) / (values[-1] - values[0])
    return abs(float((centred * centred) @ centred / (centred @ centred) ** 1.5))

"""Columns whose values show that they were computed from the target, and those that only look too good."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.analysis.relations import Relation, are_bands, arithmetic
from engine.arrays import Floats, Ints
from engine.data.column import Column
from engine.data.levels import folded
from engine.text.translation import N_, _

_REASONS = {
    "copy": N_("a copy of the target"),
    "scale": N_("the target on another scale"),
    "ranking": N_("a ranking of the target"),
    "ranges": N_("the target in ranges, or the reverse"),
    "sum": N_("part of a sum that gives the target"),
    "product": N_("part of a product or ratio that gives the target"),
}
_RANK = re.compile("rank|percentile|順位|ランク")
_RATIO = re.compile("(?<![a-z])per(?![a-z])|rate|ratio|share|pct|[/%率]|単価|あたり|当たり")
_LEAST_ROWS = 20
"""With fewer, columns go in step by chance."""
_TOO_GOOD = 0.98
"""The share of the target's variance that one column explains."""
_MOST_RELATIONS = 4


@dataclass(frozen=True, eq=False)
class Evidence:
    """Some columns in the sampled rows, which all have a target."""

    target: Floats
    columns: Sequence[Column]
    values: Floats
    """A row for each column, with NaN for a blank. A text is the mean target of its level."""
    fits: Floats
    """The adjusted R² of the target or its logarithm on each alone: on its levels or its line."""

    @classmethod
    def of(cls, target: Floats, columns: Sequence[Column], rows: Ints) -> "Evidence":
        values, terms = np.empty((len(columns), len(rows))), np.ones(len(columns))
        for place, column in enumerate(columns):
            if column.kind == "text":
                codes = column.levels[0][rows] + 1
                counts = np.bincount(codes)
                means = np.bincount(codes, target) / np.maximum(counts, 1)
                values[place], terms[place] = np.where(codes, means[codes], np.nan), np.count_nonzero(counts) - 1
            else:
                values[place] = column.values[rows]
        blank = np.isnan(values)
        texts = np.array([column.kind == "text" for column in columns], bool)
        # A text's blanks are one more level. A number's count as its mean.
        fillings = np.where(texts, blank @ target / blank.sum(axis=1), np.nansum(values, axis=1) / (~blank).sum(axis=1))
        filled = np.where(blank, fillings[:, None], values)
        fits = _explained(filled, target)
        if target.min() > 0:
            fits = np.maximum(fits, _explained(filled, np.log(target)))
        return cls(target, columns, values, 1 - (1 - fits) * (len(rows) - 1) / np.maximum(len(rows) - 1 - terms, 0.1))

    def computed(self, fixed: Collection[int], whole: Callable[[int], tuple[Floats, Floats]]) -> dict[int, str]:
        """By column id, with the reason. The `fixed` columns can be part of a relation, but are never blamed.

        `whole` gives a column and the target in all the rows, as a sample smooths out the steps of a ranking.
        """
        found = {}
        for place in self._nearly_monotonic():
            if (column := self.columns[place]).id not in fixed and (shape := self._derivation(place, whole)):
                found[column.id] = _(_REASONS[shape])
        numbers = {c.id: x for c, x in zip(self.columns, self.values, strict=True) if c.kind == "number"}
        for _round in range(_MOST_RELATIONS):
            relation = _joint(self.target, {column: x for column, x in numbers.items() if column not in found})
            if relation is None or not (blamed := self._blamed(relation, fixed, numbers)):
                break
            found |= dict.fromkeys(blamed, _(_REASONS["product" if relation.shape == "product" else "sum"]))
        return found

    def too_good(self, among: Collection[int], yes_or_no: bool) -> list[int]:
        """One column that explains nearly everything is a law of nature, unless others bear on the target too."""
        count, places = len(self.target), [k for k, column in enumerate(self.columns) if column.id in among]
        fits = self.fits[places]
        if yes_or_no:
            suspect = (fits > 0.9) & (min(self.target.sum(), count - self.target.sum()) >= _LEAST_ROWS / 2)
        else:
            suspect = (fits > _TOO_GOOD) & ((fits > max(0.02, 12 / count)) & (fits < 0.9)).any()
            suspect &= np.array([self.columns[k].kind == "number" for k in places], bool)  # Groups can differ vastly.
        return [self.columns[k].id for k, flag in zip(places, suspect, strict=True) if flag and count >= _LEAST_ROWS]

    def _nearly_monotonic(self) -> list[int]:
        """The places of the columns that hardly ever turn back as the target grows."""
        order = np.argsort(self.target)
        lower = np.searchsorted(self.target[order], self.target[order]) - 1  # The last row with a smaller target.
        later, values = lower >= 0, self.values[:, order]
        these, before = values[:, later], lower[later]
        highest, lowest = np.fmax.accumulate(values, axis=1), np.fmin.accumulate(values, axis=1)
        # Of the rows that could turn back, as one at the greatest value cannot.
        rises = (these < highest[:, before]).sum(axis=1) <= 0.2 * (these < highest[:, -1:]).sum(axis=1)
        falls = (these > lowest[:, before]).sum(axis=1) <= 0.2 * (these > lowest[:, -1:]).sum(axis=1)
        return np.flatnonzero((rises | falls) & (lowest[:, -1] < highest[:, -1]) & later.any()).tolist()

    def _derivation(self, place: int, whole: Callable[[int], tuple[Floats, Floats]]) -> str | None:
        """How the column was computed from the target alone, if it was: a key of `_REASONS`."""
        column, known = self.columns[place], ~np.isnan(self.values[place])
        x, y = self.values[place][known], self.target[known]
        if column.kind == "text":
            if len(y) >= _LEAST_ROWS and self.fits[place] > 1 - 1e-9 and len(column.levels[1]) == len(set(y)) == 2:
                return "copy"
        elif relation := arithmetic(y, {0: x}, np.arange(len(y))):
            return "copy" if relation.shape == "copy" else "scale"
        elif _is_whole_multiple(x, y):
            return "scale"
        elif any(_steps(x, y)) and _is_ranking(column.name, *whole(column.id)):
            return "ranking"
        return (
            "ranges" if are_bands(x, y) or _is_rounding(x, y) or (column.kind != "text" and are_bands(y, x)) else None
        )

    def _blamed(self, relation: Relation, fixed: Collection[int], numbers: dict[int, Floats]) -> list[int]:
        """Where the values tell, only the column that was computed: the total, or the price per square metre."""
        if relation.shape == "linear":  # It has coefficients to find, which is what a model is for.
            return []
        free = [column for column in relation.inputs if column not in fixed]
        signs = dict(zip(relation.inputs, relation.coefficients, strict=False))
        suspects = [column for column in free if signs.get(column, 1) > 0] or free
        if relation.shape != "product":
            return suspects
        ratios = [c.id for c in self.columns if c.id in free and _RATIO.search(folded(c.name))]
        return ratios or [column for column in suspects if (numbers[column] % 1 > 0).any()] or suspects


def _explained(values: Floats, target: Floats) -> Floats:
    """The R² of each row of `values`."""
    x, y = values - values.mean(axis=1, keepdims=True), target - target.mean()
    return np.asarray(np.nan_to_num((x @ y) ** 2 / np.einsum("ij,ij->i", x, x) / (y @ y), posinf=0))


def _joint(target: Floats, numbers: dict[int, Floats]) -> Relation | None:
    """Among the fullest columns, for as long as they leave enough rows without a blank."""
    known, kept = np.ones(len(target), bool), {}
    for column, blank in sorted(((c, np.isnan(x)) for c, x in numbers.items()), key=lambda pair: pair[1].sum()):
        if np.count_nonzero(both := known & ~blank) >= min(len(target) / 2, 200):
            known, kept[column] = both, numbers[column]
    return arithmetic(target, kept, np.flatnonzero(known), logarithms=False) if len(kept) > 1 else None


def _steps(x: Floats, y: Floats) -> Iterator[tuple[Floats, Floats]]:
    """If x only rises, or only falls, with y: the steps of both from each distinct y to the next."""
    for signed in (x, -x):
        order = np.lexsort((signed, y))
        dx, dy = np.diff(signed[order]), np.diff(y[order])
        if (dx >= 0).all() and dx.any():
            yield dx[dy > 0], dy[dy > 0]


def _is_sorted(x: Floats) -> bool:
    """In sorted rows, a count of days is the rank of anything that grows."""
    steps = np.diff(x)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_whole_multiple(x: Floats, y: Floats) -> bool:
    """Whether x is a line in y, rounded to whole numbers, as a price with tax is. Its misses then fill ±½ evenly."""
    if len(y) < _LEAST_ROWS or (x % 1).any() or x.std() < 100:
        return False
    x, y = x - x.mean(), y - y.mean()
    misses = x - y * (x @ y) / (y @ y)
    return bool(np.ptp(misses) < 1.2 and misses.std() > 0.22)


def _is_ranking(name: str, x: Floats, y: Floats) -> bool:
    """A rank climbs evenly, whatever the target's gaps. Along a curve, one slope is much like the next."""
    for dx, dy in _steps(x, y) if len(y) >= _LEAST_ROWS else ():
        if _RANK.search(folded(name)):
            return True
        if len(dx) >= _LEAST_ROWS and dx.all() and not _is_sorted(x):
            slopes, even = dy / dx, _explained(np.sort(x)[None], np.arange(float(len(x))))[0] > 0.99
            return bool(even and (np.abs(np.diff(slopes)) / (slopes[1:] + slopes[:-1])).mean() > 0.35)
    return False


def _is_rounding(x: Floats, y: Floats) -> bool:
    """Whether x steps up where the target has no gap. The repeats of a calibration lie in clumps."""
    for dx, dy in _steps(x, y) if len(y) >= 30 else ():
        edges = np.flatnonzero(dx[1:-1]) + 1
        if not 1 <= len(edges) <= len(dy) / 3:
            continue
        gaps = np.median(dy[edges] / (dy[edges - 1] + dy[edges + 1]))
        if len(edges) >= 3 and not _is_sorted(x):
            return bool(gaps < 1.5)
        distinct = np.unique(y)
        return bool(gaps < 10 and _chance_of_round(distinct[edges], distinct[edges + 1]) < 0.1)
    return False


def _chance_of_round(lows: Floats, highs: Floats) -> float:
    """That a gap would hold as round a number as these do on average, such as the 2,500 g of a low birth weight."""
    widths = (highs - lows)[:, None]
    units = 10 ** np.ceil(np.log10(widths)) * [1, 5, 10, 50, 100]
    holds = np.floor(highs[:, None] / units) * units >= lows[:, None]
    return float(np.where(holds, widths / units, 1).min(axis=1).mean())

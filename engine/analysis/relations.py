"""Finding that the target was calculated from its features, or one of them from it.

A relation is guessed from a few rows, and only then checked on all of them. It must hold to within the rounding of
the figures, where that is fine enough to rule out a merely good fit.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Literal

import numpy as np

from engine.analysis.row_samples import spread_sample
from engine.arrays import Floats, Ints
from engine.model.design import Design

Shape = Literal["copy", "sum", "mean", "linear", "product", "logarithm", "ranges"]

_SAMPLE_ROWS = 150
_MOST_FEATURES = 150
_SPARE_ROWS = 3
"""The rows, beyond those that any coefficients would fit, which an exact relation needs."""
_SPARE_ROWS_IF_ROUNDED = 8
_COARSEST = 0.05
"""The greatest rounding error, in standard deviations of the calculated column."""
_MOST_BANDS = 10
_MOST_STANDARDS = 12


@dataclass(frozen=True)
class Relation:
    shape: Shape
    inputs: tuple[int, ...]
    """The features in it, by their place in the design."""
    coefficients: tuple[float, ...] = ()
    """For each of them, its sign in a sum or its exponent in a product."""


@dataclass(frozen=True, eq=False)
class _Values:
    """A column, or its logarithm, with the most that rounding can have moved each value."""

    raw: Floats
    half_unit: float
    log: bool = False

    def at(self, rows: Ints) -> Floats:
        return np.log(self.raw[rows]) if self.log else self.raw[rows]

    def rounding(self, rows: Ints) -> Floats | float:
        return -np.log1p(-np.minimum(self.half_unit / self.raw[rows], 0.9)) if self.log else self.half_unit


def exact_relation(design: Design) -> Relation | None:
    sources = design.encoding.inputs
    numeric = [index for index, source in enumerate(sources) if not source.levels]
    numbers = [index for index in numeric if sources[index].kind == "number"]
    relation = arithmetic(design.target, {index: design.inputs[index] for index in numeric}, design.rows)
    return relation or next(_ranges(design.target, design.inputs, numbers, design.rows), None)


def arithmetic(target: Floats, numbers: dict[int, Floats], rows: Ints, logarithms: bool = True) -> Relation | None:
    """Among columns that have no blank in these rows. Its `inputs` are keys of `numbers`."""
    numeric = list(numbers)[:_MOST_FEATURES]
    sample = spread_sample(rows, _SAMPLE_ROWS + len(numeric))
    with np.errstate(all="ignore"):
        y = _Values(target, _half_unit(target[sample]))
        xs = {index: _Values(numbers[index], _half_unit(numbers[index][sample])) for index in numeric}

        def first(y: _Values) -> Relation | None:
            logged = _logarithms(y, xs if logarithms else {}, sample, rows)
            return next(chain(_linear(y, xs, sample, rows), _product(y, xs, sample, rows), logged), None)

        found = first(y) if np.ptp(y.at(sample)) > 0 else None
        if found and len(found.inputs) == 1 and len(rows) <= _SAMPLE_ROWS and _are_standards(target[rows]):
            return first(replace(y, half_unit=0))
        return found


def _are_standards(values: Floats) -> bool:
    """Few or evenly spaced values were chosen, not rounded, so a close calibration is not put down to rounding."""
    steps = np.diff(sorted(set(values.tolist())))
    return len(steps) < _MOST_STANDARDS or bool(np.ptp(steps) < 1e-9 * steps[0])


def _half_unit(values: Floats) -> float:
    """Half of the last decimal place that the values use, or single precision's; 0 if they are not rounded."""
    scaled = values[:40] * 10.0 ** np.arange(8)[:, None]
    whole = (np.abs(scaled - np.rint(scaled)) <= 1e-14 * np.abs(scaled)).all(axis=1)
    if whole.any():
        return 0.5 * 10.0 ** -int(whole.argmax())
    single = (np.abs(values[:40].astype(np.float32) - values[:40]) <= 1e-13 * np.abs(values[:40])).all()
    return float(np.abs(values).max()) * 2.0**-23 if single else 0.0


def _linear(y: _Values, xs: dict[int, _Values], sample: Ints, rows: Ints) -> Iterator[Relation]:
    if not (slopes := _slopes(y, xs, sample)):
        return
    terms, signs, count = [xs[index] for index in slopes], np.sign(list(slopes.values())), len(slopes)
    if _holds(y, terms, signs, sample, rows, constant=False, simple=True):
        yield Relation("copy" if signs.tolist() == [1] else "sum", tuple(slopes), tuple(signs))
    elif _holds(y, terms, np.full(count, 1 / count), sample, rows, constant=False, simple=True):
        yield Relation("mean", tuple(slopes))
    elif _holds(y, terms, np.array(list(slopes.values())), sample, rows):
        yield Relation("linear", tuple(slopes))


def _product(y: _Values, xs: dict[int, _Values], sample: Ints, rows: Ints) -> Iterator[Relation]:
    """Products, ratios, squares and roots are linear in the logarithms, with whole or half slopes."""
    logs = {index: replace(x, log=True) for index, x in xs.items() if (x.raw[sample] > 0).mean() > 0.7}
    sample = sample[np.logical_and.reduce([x.raw[sample] > 0 for x in (y, *logs.values())])]
    y = replace(y, log=True)
    slopes = _slopes(y, logs, sample)
    powers = {index: power for index, slope in slopes.items() if (power := round(2 * slope) / 2)}
    terms = [logs[index] for index in powers]
    if powers and _holds(y, terms, np.array(list(powers.values())), sample, rows, simple=len(powers) > 1):
        yield Relation("product", tuple(powers), tuple(powers.values()))


def _logarithms(y: _Values, xs: dict[int, _Values], sample: Ints, rows: Ints) -> Iterator[Relation]:
    """Of x, or of x + 1, which is usual where x can be 0."""
    pairs = [(index, x, y) for index, x in xs.items()] + [(index, y, x) for index, x in xs.items()]
    order = sample[np.argsort(y.raw[sample])]
    for index, result, argument in pairs:
        if (np.diff(xs[index].raw[order]) < 0).mean() > 0.2 or argument.raw[sample].min() < 0:
            continue
        for shift in (0, 1):
            term = _Values(argument.raw + shift, argument.half_unit, log=True)
            varies = len(np.unique(term.raw[sample][term.raw[sample] > 0])) > 1
            slopes = (np.array([1 / np.log(base)]) for base in (np.e, 10, 2))
            if varies and any(_holds(result, [term], slope, sample, rows, False) for slope in slopes):
                yield Relation("logarithm", (index,))


def _slopes(y: _Values, xs: dict[int, _Values], sample: Ints) -> dict[int, float]:
    """Of the features that matter to a nearly perfect least-squares fit; empty if there is no such fit."""
    if not xs or len(sample) < len(xs) + 1 + _SPARE_ROWS:
        return {}
    matrix = np.column_stack([x.at(sample) for x in (*xs.values(), y)])
    matrix -= matrix.mean(axis=0)
    norms = np.linalg.norm(matrix, axis=0)
    if not (np.isfinite(norms).all() and norms[-1]):
        return {}
    matrix /= np.where(norms, norms, 1)
    lengths = np.abs(np.diag(np.linalg.qr(matrix, mode="r")))
    if lengths[-1] > _COARSEST:
        return {}
    kept = np.flatnonzero(lengths[:-1] > 1e-9)
    inverse = np.linalg.pinv(matrix[:, kept])
    standardised = inverse @ matrix[:, -1]
    errors = np.linalg.norm(inverse, axis=1) * lengths[-1] / np.sqrt(len(sample) - len(kept) - 1)
    kept = kept[np.abs(standardised) > np.maximum(5 * errors, 1e-9)]
    slopes = np.linalg.lstsq(matrix[:, kept], matrix[:, -1], rcond=None)[0] * norms[-1] / norms[kept]
    return dict(zip(np.array(list(xs))[kept].tolist(), slopes.tolist(), strict=True))


def _holds(
    y: _Values, xs: list[_Values], slopes: Floats, sample: Ints, rows: Ints, constant: bool = True, simple: bool = False
) -> bool:
    """Whether y = Σ slope·x, plus any constant if allowed. Only a `simple` relation is granted the rounding of all."""
    spare, spread = len(sample) - len(xs) - 1, y.at(sample).std()
    if spare < _SPARE_ROWS:
        return False
    for some in (sample, rows):
        misses = y.at(some)
        size, bound = np.abs(misses), np.zeros(len(some)) + y.rounding(some)
        squares = bound**2
        for x, slope in zip(xs, slopes, strict=True):
            term = slope * x.at(some)
            misses, size = misses - term, size + np.abs(term)
            if simple or (len(xs) == 1 and x.half_unit < 0.5):
                rounding = abs(slope) * x.rounding(some)
                bound, squares = bound + rounding, squares + rounding**2
        defined = np.isfinite(misses)
        if defined.mean() < 0.5:
            return False
        misses, bound, slack = misses[defined], bound[defined], 1e-12 * size[defined]  # Spreadsheets keep 15 digits.
        if spare < _SPARE_ROWS_IF_ROUNDED or (bound > _COARSEST * spread).mean() > 0.5:
            bound = 0 * bound
        bound = slack + bound * (1.3 if constant else 1)  # Slopes from a sample are a little off.
        low, high = (misses - bound).max(), (misses + bound).min()
        # Several rounding errors seldom all reach their bounds, so noise that fills the whole range is no rounding.
        scatter = misses.std() <= np.sqrt(squares[defined].mean()) + slack.max()
        if not (scatter and (low <= high if constant else low <= 0 <= high)):
            return False
    return True


def _ranges(target: Floats, inputs: list[Floats], numbers: list[int], rows: Ints) -> Iterator[Relation]:
    """One of the two has a few values, such as grades, each of which stands for a range of the other."""
    sample = spread_sample(rows, _SAMPLE_ROWS + len(numbers))
    for index, x in enumerate(inputs[:_MOST_FEATURES]):
        for bands, values in [(x, target), *([(target, x)] if index in numbers else [])]:
            if all(are_bands(bands[some], values[some]) for some in (sample, rows)):
                yield Relation("ranges", (index,))


def are_bands(bands: Floats, values: Floats) -> bool:
    """Groups with wide gaps between them show a strong effect, and in sorted rows anything that grows has bands."""
    ordered = np.sort(bands)
    labels = ordered[np.diff(ordered, prepend=np.nan) != 0]  # np.unique would import numpy.ma at launch.
    if len(bands) < 30 or not 2 <= len(labels) <= _MOST_BANDS or (np.diff(bands) != 0).sum() < 2 * len(labels):
        return False
    ranges = sorted((group.min(), group.max()) for group in (values[bands == label] for label in labels))
    return all(0 < b[0] - a[1] < 0.15 * (b[1] - a[0]) for a, b in pairwise(ranges))

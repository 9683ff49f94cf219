"""How much the target differs over a typical step of each feature, with the other features held equal."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import exp, expm1, floor, log10, nan
from typing import Literal

import numpy as np

from engine.analysis.average_effects import Change, average_effects
from engine.arrays import Floats
from engine.model.fit import HIGH_VIF
from engine.model.inference import Inference
from engine.model.terms.basis import Basis
from engine.model.terms.category import BlankMark
from engine.model.terms.layout import Factor, Term
from engine.progress import checkpoint

Step = Literal["difference", "ratio", "stretch", "values", "levels", "blank"]
"""So much or so many times more; a stretch of a curve; one value or level against another; a blank against the mean."""

YEAR, HOUR, MINUTE, SECOND = 365.25, 1 / 24, 1 / 1440, 1 / 86_400
"""In days."""
MOST_PARTNERS = 2
"""Of the features that one has products with, no more than these are looked into."""
_FIRST_ROWS = 100
"""These usually show that a column has many values, or fractions, and so spare a pass over it."""


@dataclass(frozen=True)
class Split:
    """An effect at each of the two values of another feature, where it clearly differs between them."""

    feature: Basis
    values: tuple[float, float]
    changes: tuple[float, float]


@dataclass(frozen=True)
class Effect:
    feature: Basis
    step: Step
    start: float
    end: float
    """Values of the feature, or numbers of its levels. A difference starts at 0, and a ratio at 1."""
    change: float
    """In the linear predictor."""
    margin: float
    """Half the confidence interval; NaN if there is none."""
    varies_with: tuple[str, ...]
    """The features that it has products with. The change is then the mean over the fitted rows."""
    includes: tuple[str, ...]
    """Features that were dropped because they follow from this one, and so cannot be held equal."""
    collinear: bool
    """Whether it is a single term, in no product, that moves closely with others."""
    probability: tuple[float, float] = nan, nan
    """For yes or no: the mean change in the probability over the fitted rows, and half its confidence interval."""
    marginal: tuple[float, float] = nan, nan
    """For yes or no, and a difference: the probability's mean slope, and its standard error."""
    split: Split | None = None

    @property
    def unclear(self) -> bool:
        """Whether the interval holds zero."""
        return self.margin > 0 and abs(self.change) <= self.margin


def effects(inference: Inference, importances: dict[int, float]) -> list[Effect]:
    """The features that matter most come first, and a category's levels likewise."""
    inputs = inference.design.encoding.inputs
    found: list[tuple[int, Effect]] = []
    features = [index for index in range(len(inputs)) if index != inference.design.encoding.exposure]
    features = [index for index in features if inputs[index].has_effect]
    for index in sorted(features, key=lambda index: -importances[inputs[index].column]):
        checkpoint()
        found += [(index, effect) for effect in _Feature(inference, index).effects()]
    if inference.spec.family != "logistic":
        return [effect for _index, effect in found]
    averages = average_effects(inference, [_change(*each) for each in found]).tolist()
    return [
        replace(effect, probability=(change, inference.critical_t * error), marginal=tuple(marginal))
        for (_index, effect), ((change, error), marginal) in zip(found, averages, strict=True)
    ]


def _change(index: int, effect: Effect) -> Change:
    """A difference or a ratio is a step from each row's own value."""
    if effect.step == "difference":
        return Change(index, None, lambda x: x + effect.end, effect.end)
    if effect.step == "ratio":
        return Change(index, None, lambda x: x * effect.end)
    return Change(index, lambda x: np.full_like(x, effect.start), lambda x: np.full_like(x, effect.end))


class _Feature:
    def __init__(self, inference: Inference, index: int) -> None:
        self._inference, self._fit, self._encoding = inference, inference.fit, inference.design.encoding
        self._index, self._basis = index, self._encoding.inputs[index]
        values, rows = inference.design.inputs[index], inference.design.rows
        if (mark := self._encoding.mark_of(index)) is not None and mark != index:
            given = rows[inference.design.inputs[mark][rows] == 0]
            rows = given if len(given) else rows
        self._values = values if len(rows) == len(values) else values[rows]
        self._terms = {
            place: [factor.part for factor in self._encoding.terms[place].factors if factor.input == index]
            for place in self._encoding.terms_with[index]
        }
        """The feature's functions in each term that has any."""
        self._own = {
            parts[0]: place for place, parts in self._terms.items() if len(self._encoding.terms[place].factors) == 1
        }
        self._means: dict[tuple[Factor, ...], float] = {(): 1.0}
        if len(self._own) < len(self._terms):
            self._means |= zip((term.factors for term in self._encoding.terms), self._fit.moments.means, strict=True)

    def effects(self) -> list[Effect]:
        low, high = float(self._values.min()), float(self._values.max())
        if low == high or not self._terms or (self._own and all(map(self._is_confounded, self._own))):
            return []
        if isinstance(self._basis, BlankMark):
            return [self._effect("blank", 0, 1)]
        if self._basis.levels:
            return self._of_levels()
        if _two_values(self._values):
            return [self._effect("values", low, high)]
        if any([*map(self._basis.exponent, parts)] != [1] for parts in self._terms.values()):
            stretches = [self._effect("stretch", *ends) for ends in pairwise(self._landmarks(low, high))]
            slopes = [each.change / (each.end - each.start) for each in stretches]
            is_straight = bool(slopes[0]) and np.allclose(slopes, slopes[0], rtol=1e-9, atol=0)  # As a clipped line is.
            return stretches[:1] if is_straight else stretches
        scaled = self._basis.scaled(self._values)
        size = np.abs(self._basis.scaled(np.array([low, high]))).max()
        deviations = scaled / size
        deviations -= deviations.mean()
        spread = float(size * np.sqrt(deviations @ deviations / len(scaled)))
        if not self._basis.linear_scale:
            ratio = 1 + _one_digit(expm1(spread)) if spread < 0.6 else _one_digit(exp(min(spread, 20)))
            return [self._effect("ratio", 1.0, ratio)]
        return [self._effect("difference", 0.0, self._round_step(spread))]

    def _is_confounded(self, part: int) -> bool:
        """Whether this function's term was dropped for following from other features, whose effects then hold it."""
        place = self._own.get(part)
        if place is None or place in self._fit.free:
            return False
        earlier = self._fit.factorisation.dependencies.get(place, [])
        return any(term not in self._terms and self._fit.moments.spreads[term] for term in earlier)

    def _of_levels(self) -> list[Effect]:
        """Of several levels, the first may be too rare to measure the others from, so the commonest is the default."""
        counts, names = np.bincount(self._values.astype(np.intp)), self._basis.levels
        levels = [level for level in range(len(names)) if not self._is_confounded(level)]
        chosen = self._basis.features[0].reference
        base = max(levels, key=lambda level: (names[level] == chosen, counts[level] if len(levels) > 2 else 0))
        found = [self._effect("levels", base, level) for level in levels if level != base]
        return sorted(found, key=lambda effect: -abs(effect.change) * counts[int(effect.end)] ** 0.5)

    def _round_step(self, spread: float) -> float:
        least = float(all((np.floor(some) == some).all() for some in (self._values[:_FIRST_ROWS], self._values)))
        if self._basis.kind != "date":
            is_small_count = least and spread < 10 and np.ptp(self._values % 2)  # Not one that goes in tens.
            return 1.0 if is_small_count else max(least, _one_digit(spread))
        unit = next((unit for unit in (YEAR, 1, HOUR, MINUTE) if unit <= max(least, spread)), SECOND)
        return unit * max(1, _one_digit(spread / unit))

    def _landmarks(self, low: float, high: float) -> list[float]:
        """A low, a middle and a high value. One step across the middle would miss a curve that turns there."""
        bounds = np.quantile(self._values, [[0.05, 0.15], [0.4, 0.6], [0.85, 0.95]], method="nearest")
        marks = sorted({_roundest(*ends) for ends in bounds.tolist()})
        return marks if len(marks) > 1 else [low, high]

    def _effect(self, step: Step, start: float, end: float) -> Effect:
        fit, contrast = self._fit, self._contrast(start, end)
        change = float(fit.coefficients @ contrast)
        if abs(change) < 1e-13 * (fit.moments.target_spread or np.inf):  # Rounding error, in a perfect fit.
            change = 0.0
        dropped = [
            place
            for place, earlier in fit.factorisation.dependencies.items()
            if place not in fit.free and len(self._encoding.terms[place].factors) == 1 and contrast[earlier].any()
        ]
        collinear = len(self._terms) == 1 and bool(fit.vif[next(iter(self._terms))] > HIGH_VIF)
        margin, includes, split = self._margin(contrast), self._others(dropped), self._split(start, end)
        return Effect(
            self._basis, step, start, end, change, margin, self._varies_with, includes, collinear, split=split
        )

    def _margin(self, contrast: Floats) -> float:
        terms = np.flatnonzero(contrast)
        error = self._inference.errors_at(self._fit.factorisation.basis[:, terms] @ contrast[terms, None])[0]
        return self._inference.critical_t * float(error)

    def _split(self, start: float, end: float) -> Split | None:
        """By the partner that makes the clearest difference."""
        best, most = None, 1.0
        for index, values in self._partners_of_two_values.items():
            first, second = (self._contrast(start, end, (index, value)) for value in values)
            one, other = float(self._fit.coefficients @ first), float(self._fit.coefficients @ second)
            if (margin := self._margin(second - first)) > 0 and (size := abs(other - one) / margin) > most:
                best, most = Split(self._encoding.inputs[index], values, (one, other)), size
        return best

    @cached_property
    def _partners_of_two_values(self) -> dict[int, tuple[float, float]]:
        """By their inputs, each with its values. A product with a dropped term has a pair of values that no row has."""
        design, found = self._inference.design, {}
        partners = {factor.input for place in self._terms for factor in self._encoding.terms[place].factors}
        if len(partners) <= MOST_PARTNERS + 1 and all(place in self._fit.free for place in self._terms):
            for index in sorted(partners - {self._index}):
                if ends := _two_values(design.inputs[index][design.rows]):
                    found[index] = ends
        return found

    @cached_property
    def _varies_with(self) -> tuple[str, ...]:
        return self._others([place for place in self._terms if self._fit.coefficients[place]])

    def _contrast(self, start: float, end: float, held: tuple[int, float] | None = None) -> Floats:
        """The mean difference in each term if every fitted row had the one value and then the other.

        `held` is another input, and the value that every row has in it meanwhile.
        """
        scaled, contrast = self._basis.scaled(np.array([start, end], float)), np.zeros(len(self._encoding.terms))
        for place, parts in self._terms.items():
            if self._basis.levels and start not in parts and end not in parts:
                continue
            before, after = np.prod([x for part in parts for x in self._basis.multiplicands(part, scaled)], axis=0)
            others = tuple(other for other in self._encoding.terms[place].factors if other.input != self._index)
            difference = after - before
            if held:
                basis = self._encoding.inputs[held[0]]
                for factor in (other for other in others if other.input == held[0]):
                    difference *= np.prod([*basis.multiplicands(factor.part, basis.scaled(np.array([held[1]])))])
                others = tuple(other for other in others if other.input != held[0])
            contrast[place] = difference * self._mean(others) if difference else 0.0
        return contrast

    def _mean(self, factors: tuple[Factor, ...]) -> float:
        """Of their product. Only where that is no term of the model does it take a pass over the rows."""
        if factors not in self._means:
            design, alone = self._inference.design, replace(self._encoding, terms=(Term("", factors),))
            values = np.concatenate([alone.matrix(block.inputs, len(block))[0] for block in design.blocks()])
            self._means[factors] = float(np.average(values, weights=design.weights_at(design.rows)))
        return self._means[factors]

    def _others(self, terms: list[int]) -> tuple[str, ...]:
        return tuple(name for name in self._encoding.columns_of(terms) if name != self._basis.column_name)


def _two_values(values: Floats) -> tuple[float, float] | None:
    if len(np.unique(values[:_FIRST_ROWS])) > 2:
        return None
    low, high = float(values.min()), float(values.max())
    return (low, high) if low < high and ((values == low) | (values == high)).all() else None


def _one_digit(number: float) -> float:
    return float(f"{number:.0e}")


def _roundest(low: float, high: float) -> float:
    """The number in this range that takes the fewest digits, with a last digit of 5 as half a digit."""
    if low <= 0 <= high:
        return 0.0
    middle, top = low / 2 + high / 2, floor(log10(max(abs(low), abs(high))))
    rounded = (
        each for digits in range(-top, 16 - top) for each in (round(middle, digits), round(2 * middle, digits) / 2)
    )
    return next((each for each in rounded if low <= each <= high), low)

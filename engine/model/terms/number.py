"""A number or date, or its logarithm, and the powers or the spline of that."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.column import Column, Convention, plain_texts
from engine.data.table import Table
from engine.model.spec import Feature
from engine.model.terms.basis import Basis, Notation, blanks
from engine.model.terms.spline import BSpline, knots_for
from engine.text.format import listing
from engine.text.translation import _

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class _Function:
    """Its steps come in the order of the fields."""

    bounds: tuple[float, float] | None = None
    log: bool = False
    origin: float = 0.0
    """What is subtracted."""
    shape: int | BSpline = 1
    """A power, or a B-spline."""
    knots: tuple[float, ...] = field(default=(), compare=False)
    """Of the spline that it belongs to, if any."""

    def of(self, values: Floats, logged: bool) -> list[Floats]:
        values = values.clip(*(np.log(self.bounds) if logged else self.bounds)) if self.bounds else values
        values = _log(values) if self.log and not logged else values
        values = values - self.origin if self.origin else values
        return [values] * self.shape if isinstance(self.shape, int) else [self.shape.at(values)]

    def spell(self, x: str, notation: Notation) -> str:
        x = notation.clip(x, *self.bounds) if self.bounds else x
        x = notation.log(x) if self.log else x
        x = notation.minus(x, self.origin) if self.origin else x
        if isinstance(self.shape, BSpline):
            return self.shape.spell(x, notation)
        return notation.power(x, self.shape) if self.shape > 1 else x


@dataclass(frozen=True)
class Number(Basis):
    """The scaled value is the logarithm if every function takes that, less the origin of the first function of it."""

    groups: tuple[tuple[_Function, ...], ...] = ()
    """The functions of each of `features`."""
    mean: float | None = None
    """What a blank becomes, if blanks are filled."""
    had_blanks: bool = False
    centred: bool = False
    """Whether powers are always taken about a middle value, so that every degree above 1 has the same lower terms."""

    options = frozenset({"degree", "log", "spline"})

    @classmethod
    def plain(cls, feature: Feature, name: str) -> Self:
        """For values that are a term as they stand."""
        return cls(feature.column, name, "number", (feature,), groups=((_Function(),),))

    @cached_property
    def _functions(self) -> list[_Function]:
        return [*dict.fromkeys(function for group in self.groups for function in group)]

    @cached_property
    def _log(self) -> bool:
        return all(feature.log for feature in self.features)

    @cached_property
    def _origin(self) -> float:
        return next((function.origin for function in self._functions if function.log == self._log), 0.0)

    @cached_property
    def plain_part(self) -> int | None:
        steps = [(function.log, function.origin, function.shape) for function in self._functions]
        plain = self._log, self._origin, 1
        return steps.index(plain) if plain in steps else None

    def _accepted(self, column: Column) -> Flags:
        return column.values > 0 if self.positive_only else column.present

    def predictable(self, column: Column) -> Flags:
        if not self._holds_zero:
            return self.usable(column)
        return np.asarray(self.usable(column) | self.lagged(column.present, False))

    @property
    def _holds_zero(self) -> bool:
        """Whether a new value of 0 or less is clipped before every logarithm, and so has a forecast."""
        return self._log and all(feature.clip for feature in self.features)

    def learn(self, column: Column, used: Flags, intercept: bool) -> Self:
        if not self.fill and all(f.degree == f.lowest == 1 and not (f.spline or f.clip) for f in self.features):
            return replace(self, groups=tuple((_Function(log=feature.log),) for feature in self.features))
        values, learnt = self.lagged(column.values, np.nan)[used], self
        if self.fill:
            blank = np.isnan(values)
            values[blank] = mean = 1.0 if blank.all() else float(values[~blank].mean())
            learnt = replace(self, mean=mean, had_blanks=bool(blank.any()))
        groups = (self._functions_of(f, values, intercept) for f in self.features)
        return replace(learnt, groups=tuple(map(tuple, groups)))

    def _functions_of(self, feature: Feature, values: Floats, intercept: bool) -> Iterator[_Function]:
        plain = _Function(_bounds(values, feature) if feature.clip else None, feature.log)
        values = _log(values) if feature.log else values
        if feature.spline:
            knots = knots_for(values, feature.spline)
            yield replace(plain, origin=knots[0], knots=knots)
            yield from (replace(plain, shape=BSpline.about(knots, k), knots=knots) for k in range(1, len(knots) - 1))
            return
        # Without an intercept or a lower power, moving the origin would change the model.
        movable = intercept and feature.lowest == 1 < feature.degree
        origin = _origin(values, feature.degree, self.centred) if movable else 0.0
        powers = range(min(feature.lowest, feature.degree), feature.degree + 1)
        yield from (replace(plain, origin=origin, shape=power) for power in powers)

    def parts(self, feature: Feature, has_constant: bool) -> Sequence[int]:
        return [self._functions.index(function) for function in self.groups[self.features.index(feature)]]

    def product_parts(self, feature: Feature) -> Sequence[int]:
        return self.parts(feature, True)[:1]

    def variables(self, feature: Feature) -> frozenset[Hashable]:
        powers = range(min(feature.lowest, feature.degree), feature.degree + 1)
        if feature.spline:
            return frozenset([(feature.log, 1), (feature.log, "spline")])
        return frozenset((feature.log, power) for power in powers)

    def read(self, table: Table) -> Floats:
        column = table.column(self.column)
        values = np.where(self._accepted(column), column.values, np.nan) if self.positive_only else column.values
        if self._holds_zero and self.groups:
            below = min(function.bounds[0] for function in self._functions if function.bounds) / 2
            values = np.where(column.values <= 0, below, values)
        if self.mean is not None and column.count < len(column):
            values = np.where(blanks(column), self.mean, values)
        return self.lagged(values, np.nan)

    def substituted(self, column: Column) -> Flags:
        return self.lagged(blanks(column), False) if self.fill and not self.had_blanks else super().substituted(column)

    def scaled(self, values: Floats) -> Floats:
        values = _log(values) if self._log else values
        return values - self._origin if self._origin else values

    def unscaled(self, scaled: Floats) -> Floats:
        return np.exp(scaled + self._origin) if self._log else scaled + self._origin

    @property
    def linear_scale(self) -> bool:
        return not self._log

    @property
    def positive_only(self) -> bool:
        return any(feature.log for feature in self.features)

    @cached_property
    def _powers(self) -> list[int]:
        """For each function, the power of the scaled value that it is, or else 0."""
        shared = self._log, None, self._origin
        return [
            f.shape if isinstance(f.shape, int) and (f.log, f.bounds, f.origin) == shared else 0
            for f in self._functions
        ]

    def multiplicands(self, part: int, scaled: Floats) -> list[Floats]:
        if power := self._powers[part]:
            return [scaled] * power
        return self._functions[part].of(scaled + self._origin if self._origin else scaled, self._log)

    def exponent(self, part: int) -> int | None:
        return self._powers[part] if all(self._powers) else None

    def key(self, part: int) -> Hashable:
        return self.lag, self._functions[part]

    def name_of(self, part: int) -> str:
        function = self._functions[part]
        name = self._logged_name(function.log)
        if knots := function.knots:
            place = knots.index(function.shape.peak) if isinstance(function.shape, BSpline) else 0
            return f"spline({name}, {max(len(knots) - 1, 1)})[{place + 1}]"
        if function.origin:
            name = f"({name} {'−' if function.origin > 0 else '+'} {self._written(abs(function.origin), function.log)})"
        return name if function.shape == 1 else name + str(function.shape).translate(_SUPERSCRIPTS)

    def spell(self, part: int, variable: str, notation: Notation) -> str:
        x = variable if self.mean is None else notation.filled(variable, self.mean)
        return self._functions[part].spell(x, notation)

    def title_of(self, feature: Feature) -> str:
        name = self._logged_name(feature.log)
        if feature.spline:
            return f"spline({name}, {feature.spline})"
        lower = f"{feature.lowest}…" if feature.lowest < feature.degree else ""
        return f"{name}^{lower}{feature.degree}" if feature.degree > 1 else name

    @property
    def note(self) -> str:
        return " ".join(dict.fromkeys(self._notes()))

    def _notes(self) -> Iterator[str]:
        for feature, (first, *_others) in zip(self.features, self.groups, strict=False):
            if first.knots:
                knots = listing([self._rounded(knot, first.log) for knot in first.knots], 12)
                note = _("The spline of “{name}” has its knots at {knots}.")
                yield note.format(name=self._logged_name(first.log), knots=knots)
            elif first.origin:
                note = _("Powers of “{name}” are taken about a middle value, as plain ones would cancel.")
                yield note.format(name=self.name)
            elif self.kind == "date":
                yield _("“{name}” counts in days from 1899-12-30, as in Excel.").format(name=self.name)
            if first.bounds and feature.margin:
                yield _("A value of “{name}” far beyond the fitted range is capped.").format(name=self.name)
            elif first.bounds:
                yield _("A value of “{name}” beyond the fitted range is held at its end.").format(name=self.name)
        if self.mean is not None and self.had_blanks:
            note = _("A blank “{name}” counts as its mean, {mean}.")
            yield note.format(name=self.name, mean=self._rounded(self.mean, log=False))

    @property
    def requirement(self) -> str:
        return _("A logarithm needs a value above zero.") if self.positive_only else ""

    def _logged_name(self, log: bool) -> str:
        return f"log({self.name})" if log else self.name

    def _written(self, value: float, log: bool) -> str:
        return str(plain_texts(np.array([value], float), "number" if log else self.kind, Convention())[0])

    def _rounded(self, value: float, log: bool) -> str:
        return self._written(
            round(value * 1440) / 1440 if self.kind == "date" and not log else float(f"{value:.6g}"), log
        )


def _log(values: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(values)


def _bounds(values: Floats, feature: Feature) -> tuple[float, float]:
    """Under a logarithm, the lower one is divided so that it stays above 0."""
    low, high = float(values.min()), float(values.max())
    reach = feature.margin * (high - low) if feature.margin else 0.0
    return low / (1 + feature.margin) if feature.log else low - reach, high + reach


def _origin(values: Floats, degree: int, always: bool) -> float:
    """The rounded mean where plain powers would lose ten digits to cancellation, as those of dates do; otherwise 0."""
    with np.errstate(all="ignore"):
        mean, spread = values.mean(), values.std()
        cancels = 0 < spread < np.inf and (always or (abs(mean) / spread) ** degree > 1e10)
    return round(float(mean), -int(np.floor(np.log10(spread)))) if cancels else 0.0

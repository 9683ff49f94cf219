"""The terms of time itself: trend, seasons, the yearly curve and holidays. Each reads the date by its period."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from math import tau
from typing import ClassVar, Self

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.calendar.holidays import holiday_counts
from engine.data.calendar.periods import Calendar
from engine.data.column import UNIX_EPOCH, Column
from engine.data.table import Table
from engine.model.series.history import Role
from engine.model.spec import Feature
from engine.model.terms.basis import Basis, Level, Notation
from engine.model.terms.number import Number
from engine.model.terms.season import SEASON_TITLES, Season, season_codes, season_names
from engine.text.translation import N_, _


@dataclass(frozen=True)
class TimeFeature(Feature):
    """Stands for a `_Dated` basis while the terms are laid out. No model is stored with one."""

    function: str = ""


@dataclass(frozen=True)
class _Dated(Basis):
    calendar: Calendar = field(kw_only=True)

    of_time = True
    function: ClassVar[str]
    heading: ClassVar[str]

    @property
    def name(self) -> str:
        return f"{self.function}({self.column_name})"

    @property
    def label(self) -> str:
        return _(self.heading)

    def _accepted(self, column: Column) -> Flags:
        return ~np.isnan(self.calendar.numbers(column.values))

    def read(self, table: Table) -> Floats:
        values = self.calendar.numbers(table.column(self.column).values)
        known = ~np.isnan(values)
        values[known] = self._at(values[known].astype(np.int64))
        return values

    def _at(self, periods: Ints) -> Floats:
        return periods.astype(float)

    def key(self, part: int) -> Hashable:
        return self.function, part

    def name_of(self, part: int) -> str:
        return self.name

    def label_of(self, part: int) -> str:
        return self.label

    def title_of(self, feature: Feature) -> str:
        return self.name


@dataclass(frozen=True)
class Trend(_Dated, Number):
    """Its value is the period's number."""

    function, heading = "trend", N_("trend")
    options = frozenset()

    @property
    def note(self) -> str:
        note = _("The trend counts in steps of {step} from {first}.")
        return note.format(step=self.calendar.length_of(1), first=self.calendar.label(0))


@dataclass(frozen=True)
class Holidays(_Dated, Number):
    """Its value is the number of public holidays in the period."""

    country: str = field(kw_only=True)

    function, heading = "holidays", N_("holidays")
    has_effect = True
    options = frozenset()

    def _at(self, periods: Ints) -> Floats:
        return holiday_counts(self.calendar, periods, self.country)


@dataclass(frozen=True)
class YearlyCurve(_Dated):
    """Its value is the date in years. Parts 2k − 2 and 2k − 1 are the sine and cosine of k waves a year."""

    harmonics: int = field(kw_only=True)

    function, heading = "yearly", N_("yearly curve")
    options = frozenset()

    def _at(self, periods: Ints) -> Floats:
        return self.calendar.years(periods)

    def learn(self, column: Column, used: Flags, intercept: bool) -> Self:
        return self

    def parts(self, feature: Feature, has_constant: bool) -> Sequence[int]:
        return range(2 * self.harmonics)

    def scaled(self, values: Floats) -> Floats:
        return values % 1

    def multiplicands(self, part: int, scaled: Floats) -> list[Floats]:
        return [(np.cos if part % 2 else np.sin)(tau * (part // 2 + 1) * scaled)]

    def name_of(self, part: int) -> str:
        return f"{self.name}[{_wave(part)}]"

    def label_of(self, part: int) -> str:
        return _("yearly {wave}").format(wave=_wave(part))

    def spell(self, part: int, variable: str, notation: Notation) -> str:
        raise TypeError("formulas and scripts are given the values of the terms of time")


def _wave(part: int) -> str:
    return f"{'cos' if part % 2 else 'sin'} {part // 2 + 1}"


@dataclass(frozen=True)
class PeriodSeason(Season):
    """The season of the period's first day, wherever in the period its date lies."""

    calendar: Calendar = field(kw_only=True)

    of_time = True

    @property
    def label(self) -> str:
        return _(SEASON_TITLES[self.season])

    def label_of(self, part: int) -> str:
        """Such as "Feb", "Apr–Jun" or "Tuesday"."""
        periods = np.arange(self.calendar.season)
        codes = season_codes((self.calendar.spans(periods)[0] + UNIX_EPOCH).astype(np.float64), self.season)
        places = self.calendar.seasons(periods[codes == season_names(self.season).index(self.levels[part])])
        return self.calendar.season_names()[places[0]] if len(places) else super().label_of(part)

    def _cell_codes(self, column: Column) -> tuple[Ints, Sequence[Level]]:
        days = self.calendar.numbers(column.values)
        known = ~np.isnan(days)
        days[known] = self.calendar.spans(days[known].astype(np.int64))[0] + UNIX_EPOCH
        return super()._cell_codes(Column(0, "", days, kind="date"))


def role_of(bases: Sequence[Basis]) -> Role:
    """Of the term that is the product of functions of these."""
    roles: dict[type, Role] = {Trend: "trend", PeriodSeason: "season", YearlyCurve: "yearly"}
    return "level" if not bases else roles.get(type(bases[0]), "feature") if len(bases) == 1 else "feature"

"""A date's month, weekday, quarter or hour, as a category."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.calendar.periods import weekday_of
from engine.data.column import UNIX_EPOCH, Column
from engine.data.parse.month_numbers import month_of
from engine.model.spec import SeasonName
from engine.model.terms.basis import Level
from engine.model.terms.category import Category
from engine.problems import Refusal
from engine.text.translation import N_, _

SEASON_TITLES: dict[SeasonName, str] = {
    "month": N_("Month"),
    "quarter": N_("Quarter"),
    "weekday": N_("Weekday"),
    "hour": N_("Hour"),
}
_NUMBERS = {"month": range(1, 13), "quarter": range(1, 5), "weekday": range(1, 8), "hour": range(24)}
_WEEKDAYS = N_("Mon"), N_("Tue"), N_("Wed"), N_("Thu"), N_("Fri"), N_("Sat"), N_("Sun")


def season_names(season: SeasonName) -> Sequence[str]:
    return _WEEKDAYS if season == "weekday" else [str(number) for number in _NUMBERS[season]]


def season_codes(dates: Floats, season: SeasonName) -> Ints:
    """Each date's place in `season_names`; −1 for a blank."""
    known = np.abs(dates) < 1e9
    milliseconds = np.rint(np.where(known, dates, 0) * 86_400_000).astype(np.int64)
    days = milliseconds // 86_400_000 - UNIX_EPOCH
    if season == "hour":
        codes = milliseconds // 3_600_000 % 24
    elif season == "weekday":
        codes = weekday_of(days)
    else:
        codes = month_of(days) % 12
        codes //= 3 if season == "quarter" else 1
    return np.where(known, codes, -1)


def seasons_in(dates: Floats) -> list[SeasonName]:
    """Those that these dates go round at least once, and are close enough together to show."""
    dates = np.sort(dates[~np.isnan(dates)])
    if not len(dates):
        return []
    span, steps = dates[-1] - dates[0], np.diff(np.floor(dates))
    levels = {season: np.count_nonzero(np.bincount(season_codes(dates, season) + 1)) for season in SEASON_TITLES}
    shown = {
        "month": span >= 365 and levels["month"] > levels["quarter"],
        "quarter": span >= 365,
        "weekday": span >= 7 and ((steps > 0) & (steps < 6)).any(),
        "hour": span >= 1,
    }
    return [season for season in SEASON_TITLES if shown[season] and levels[season] > 1]


def no_dates(name: str, term: str) -> Refusal:
    return Refusal(
        "not_dates", _("“{name}” holds no dates, which “{term}” needs.").format(name=name, term=term), (name,)
    )


@dataclass(frozen=True)
class Season(Category):
    """Its contents are numbers: those of Excel's MONTH, HOUR, and WEEKDAY from Monday."""

    options = frozenset()

    @property
    def season(self) -> SeasonName:
        return cast(SeasonName, self.features[0].season)

    @property
    def name(self) -> str:
        return f"{self.season}({super().name})"

    @cached_property
    def level_labels(self) -> tuple[str, ...]:
        return tuple(name if name.isdigit() else _(name) for name in self.levels)

    def learn(self, column: Column, used: Flags, intercept: bool) -> Self:
        if column.kind != "date":
            raise no_dates(column.name, self.name)
        return super().learn(column, used, intercept)

    def _cell_codes(self, column: Column) -> tuple[Ints, Sequence[Level]]:
        return season_codes(column.values, self.season), [float(number) for number in _NUMBERS[self.season]]

    def _level_names(self, contents: Sequence[Level]) -> list[str]:
        names = dict(zip(_NUMBERS[self.season], season_names(self.season), strict=True))
        return [names[int(cast(float, content))] for content in contents]

    def at(self, dates: Floats) -> Floats:
        """The level of each of these dates."""
        return self._places(*self._with_blank(Column(0, "", dates, kind="date")))

    def key(self, part: int) -> Hashable:
        return self.season, super().key(part)

    def title_of(self, feature: object) -> str:
        return self.name


def next_date(after: float, levels: Sequence[tuple[Season, float]]) -> float:
    """The first that has these levels, or as many of them as can go together."""
    hours = 24 if any(basis.season == "hour" for basis, _level in levels) else 1
    dates = np.floor(after) + 1 + np.arange(366 * hours) / hours
    return float(dates[np.sum([basis.at(dates) == level for basis, level in levels], axis=0).argmax()])

"""Public holidays, from the `holidays` library. It is imported only when a country is asked for."""

from __future__ import annotations

import re
from functools import cache

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.calendar.periods import Calendar
from engine.data.parse.month_numbers import month_of
from engine.problems import Refusal
from engine.text.translation import _


@cache
def countries() -> dict[str, str]:
    """English names by two-letter code."""
    from holidays.registry import COUNTRIES  # noqa: PLC0415 (the launch is quicker without it)

    return {code: re.sub("(?<=[a-z])(?=[A-Z])", " ", name) for name, code, *_others in COUNTRIES.values()}


def country_code(country: str) -> str:
    """From a code or an English name, in any case."""
    for code, name in countries().items():
        if country.casefold() in (code.casefold(), name.casefold()):
            return code
    message = _("No public holidays are known for “{country}”. Give a country's two-letter code, such as JP, US or GB.")
    raise Refusal("unknown_country", message.format(country=country))


def suggested_country(locale: str) -> str | None:
    """From a locale's name, such as ja_JP.UTF-8, en-GB or ja. It does not load the library."""
    if region := re.search("[-_]([A-Z]{2})(?![A-Za-z])", locale):
        return region[1]
    return "JP" if locale.startswith("ja") else None


def holiday_counts(calendar: Calendar, numbers: Ints, country: str) -> Floats:
    """The public holidays in each period: 0 or 1 for days."""
    if not len(numbers):
        return np.zeros(0)
    starts, stops = calendar.spans(numbers)
    years = np.unique(month_of(np.concatenate([starts, stops])) // 12 + 1970)
    code = country_code(country)
    days = [day for year in range(max(years[0], 1800), min(years[-1], 2200) + 1) for day in _holidays(code, year)]
    return (np.searchsorted(days, stops) - np.searchsorted(days, starts)).astype(np.float64)


@cache
def _holidays(code: str, year: int) -> list[int]:
    """In days since 1970-01-01, with those observed in place of a weekend's."""
    from holidays import country_holidays  # noqa: PLC0415 (the launch is quicker without it)

    dates = sorted(day for day in country_holidays(code, years=year) if day.year == year)
    return np.array(dates, "datetime64[D]").astype(np.int64).tolist()  # type: ignore[no-any-return]

"""The dates of the year on which a daily series has never had a figure, such as a shop's New Year break."""

import numpy as np

from engine.arrays import Ints
from engine.data.calendar.periods import Calendar, date_in_year, weekday_of

_MOST_CHANCE = 0.01


def closed_dates(calendar: Calendar, days: Ints, first: int, last: int) -> tuple[int, ...]:
    """From the `days` that have a figure, in a history that runs from the day `first` to the day `last`.

    A run of dates is closed if it was missed in two years or more, and the other gaps cannot explain that.
    """
    every = np.arange(first, last + 1)
    years = np.bincount(date_in_year(every), minlength=365)
    due = every[~np.isin(weekday_of(every), calendar.closed)]
    missed = np.bincount(date_in_year(due[~np.isin(due, days)]), minlength=365)
    is_open = (np.bincount(date_in_year(days), minlength=365) > 0) | (years < 2)
    runs = np.cumsum(is_open) % is_open.sum()  # The last run goes on into January.
    closed: list[int] = []
    for run in np.unique(runs[~is_open & (missed > 1)]):
        dates = np.flatnonzero(~is_open & (runs == run) & (missed > 0))
        count = missed[dates].sum()
        if 365 * ((missed.sum() - count + 1) / (len(due) - count + 1)) ** count < _MOST_CHANCE:
            closed += dates.tolist()
    return tuple(closed)

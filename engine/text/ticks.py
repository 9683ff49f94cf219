"""Round tick values along an axis of numbers or dates."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from math import ceil, floor, log10

_DAY_ZERO = datetime(1899, 12, 30)
_DATE_RANGE = (-600_000, 2_900_000)
"""The days that fall in years of up to four digits."""
_DAY = 86_400
_SECONDS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200)
_DAYS = (1, 2, 7, 14)
_MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000, 24_000, 120_000)


@dataclass(frozen=True)
class Ticks:
    values: tuple[float, ...]
    labels: tuple[str, ...]
    note: str = ""
    """What the labels leave out because they all share it: an offset, or the day."""


def number_ticks(low: float, high: float, most: int, whole: bool = False) -> Ticks:
    """Multiples of 1, 2 or 5 times a power of ten, in at most `most` steps."""
    least_step = max((high - low) / most, float(whole))
    unit = Decimal(10) ** floor(log10(least_step))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least_step).normalize()
    ticks = [step * k for k in range(ceil(Decimal(low) / step), floor(Decimal(high) / step) + 1)]
    offset = Decimal(0)
    if ticks and abs(ticks[0]) > 1_000_000 * step:
        offset_unit = Decimal(10) ** (step.adjusted() + 2)
        offset = round(ticks[0] / offset_unit) * offset_unit
    largest = max((abs(tick - offset) for tick in ticks), default=step)
    labels = tuple(_tick_label(tick - offset, step, largest) for tick in ticks)
    note = ("+" if offset > 0 else "") + _tick_label(offset, offset.normalize(), abs(offset)) if offset else ""
    return Ticks(tuple(map(float, ticks)), labels, note)


def without_thousands_mark(text: str, largest: float) -> str:
    """Up to four digits, as the number may be a year. `largest` is the greatest that is written with it."""
    return text.replace(",", "") if abs(largest) < 10_000 else text


def _tick_label(value: Decimal, step: Decimal, largest: Decimal) -> str:
    """All of an axis's labels take the notation that suits its largest."""
    if not value:
        return "0"
    if -4 <= largest.adjusted() < 9:
        text = without_thousands_mark(f"{value:,.{max(0, -int(step.as_tuple().exponent))}f}", float(largest))
    else:
        text = f"{value.normalize():e}".replace("e+", "e")
    return text.replace("-", "−")


def date_ticks(low: float, high: float, most: int) -> Ticks:
    """Round times, days, months or years, for values that count days as Excel does."""
    if low < _DATE_RANGE[0] or high > _DATE_RANGE[1]:
        return number_ticks(low, high, most)
    least_step = (high - low) / most
    first, last = (_DAY_ZERO + timedelta(days) for days in (low, high))
    note = ""
    if least_step <= _DAYS[-1]:
        step = next(step for step in (*_SECONDS, *(days * _DAY for days in _DAYS)) if step >= least_step * _DAY)
        monday = 2 * _DAY
        counts = range(ceil((low * _DAY - monday) / step), floor((high * _DAY - monday) / step) + 1)
        moments = [_DAY_ZERO + timedelta(seconds=monday + k * step) for k in counts]
        pattern = "%m-%d" if step >= _DAY else "%H:%M" if step >= 60 else "%H:%M:%S"
        if step < _DAY and first.date() == last.date():
            note = first.date().isoformat()
        else:
            pattern = pattern if step >= _DAY else f"%m-%d {pattern}"
            pattern, note = (pattern, str(first.year)) if first.year == last.year else (f"%Y-{pattern}", "")
    else:
        step = next(step for step in _MONTHS if step * 30.5 >= least_step)
        months = range(ceil((12 * first.year + first.month) / step) * step, 12 * last.year + last.month, step)
        moments = [datetime(month // 12, month % 12 + 1, 1) for month in months]
        pattern = "%Y-%m" if step < 12 else "%Y"
    values = tuple((moment - _DAY_ZERO) / timedelta(1) for moment in moments)
    return Ticks(values, tuple(moment.strftime(pattern) for moment in moments), note)

"""A column's summary statistics, and number formats that suit its scale."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats
from engine.data.column import Column, Convention, plain_texts
from engine.data.parse.cells import unreadable
from engine.text.format import figure
from engine.text.translation import _


def statistics(column: Column) -> list[str]:
    """Count, missing, mean, SD and range, a line each."""
    count = column.count
    lines = [_("Count: {count:,}").format(count=count), _("Missing: {count:,}").format(count=len(column) - count)]
    if typos := np.count_nonzero(unreadable(column)):
        lines.append(_("Unreadable: {count:,}").format(count=typos))
    if column.kind == "text":
        return [*lines, _("Different texts: {count:,}").format(count=len(column.levels[1]))]
    if not count:
        return lines
    values = column.values[column.present]
    scale = np.abs(values).max() or 1.0  # Squares of 1e200 would overflow.
    mean, spread = (values / scale).mean() * scale, (values / scale).std(ddof=1) if count > 1 else np.nan
    ends = np.array([mean, values.min(), values.max()])
    middle, low, high = (
        plain_texts(np.floor(ends), "date", Convention()) if column.kind == "date" else map(figure, ends)
    )
    return [
        *lines,
        _("Mean: {value}").format(value=middle),
        _("SD: {value}").format(value=figure(float(spread) * float(scale))),
        _("Range: {low} to {high}").format(low=low, high=high),
    ]


def suitable_decimals(values: Floats) -> int | None:
    """Enough to show five or six digits of a typical one of `values`; None where that needs an exponent."""
    sizes = np.abs(values[:: len(values) // 1000 + 1])
    typical = np.median(sizes[sizes > 0]) if (sizes > 0).any() else 1.0
    return max(0, 5 - round(float(np.log10(typical)))) if 1e-4 < typical < 1e12 else None


def rounding(decimals: int | None) -> Callable[[float], str]:
    return lambda value: f"{value:z.{decimals}f}" if decimals is not None and abs(value) < 1e15 else f"{value:.6g}"

"""What to ask where dates repeat or are irregular, with the answers that would give one row to a period."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Ints
from engine.data.calendar.periods import Calendar
from engine.data.column import Column
from engine.data.formula.syntax import literal, reference
from engine.data.identifiers import identifier_of
from engine.data.table import Combining, Frequency, Table
from engine.problems import Refilter, Refusal, Remedy
from engine.text.option_names import with_options
from engine.text.translation import N_, _

_TOTAL_BY: dict[Frequency, tuple[str, int]] = {
    "day": (N_("Total by day"), 1),
    "week": (N_("Total by week"), 7),
    "month": (N_("Total by month"), 30),
}
"""With the days in a period."""
_MOST_SHOPS, _SHOPS_OFFERED, _SAMPLE_ROWS = 200, 4, 5000


@dataclass(frozen=True)
class Total:
    """A request, or a remedy's change, to total the rows by the dates of the column `time`."""

    time: int
    every: Frequency
    ways: Mapping[int, Combining] = field(default_factory=dict)
    """By id, for the columns that are not combined in the usual way."""


def irregular_dates(time: Column, span: float) -> Refusal:
    message = with_options(_("The dates in “{name}” are not evenly spaced. Total the rows by period (--every month)."))
    return Refusal("irregular_dates", message.format(name=time.name), (time.name,), _totals(time, span))


def repeated_dates(table: Table, time: Column, rows: Ints, calendar: Calendar | None) -> Refusal:
    """`calendar` is that of the distinct dates."""
    values = time.values[rows]
    remedies = _totals(time, float(np.ptp(values)))
    if calendar and calendar.frequency != "day":
        remedies = (Remedy(_("Total the rows of each date"), Total(time.id, calendar.frequency)),)
    if shop := _shop_column(table, time, rows):
        message = _(
            "“{name}” has the same date in several rows, which “{shop}” tells apart. Total them (--every {every}), "
            "or take one with a filter (--filter)."
        )
        remedies += _single_shops(table, shop, rows)
    elif (values % 1).any():
        message = _(
            "“{name}” has several times in a day, and a forecast needs days or longer. "
            "Total the rows by period (--every {every})."
        )
    else:
        message = _("“{name}” has the same date in several rows. Total them by period (--every {every}).")
    message = with_options(message.replace("{every}", calendar.frequency if calendar else "month"))
    return Refusal("repeated_dates", message.format(name=time.name, shop=shop and shop.name), (time.name,), remedies)


def _totals(time: Column, span: float) -> tuple[Remedy, ...]:
    """By the periods of which the dates span enough to forecast from."""
    return tuple(
        Remedy(_(label), Total(time.id, every)) for every, (label, days) in _TOTAL_BY.items() if span >= 4 * days - 2
    )


def _shop_column(table: Table, time: Column, rows: Ints) -> Column | None:
    """A column of a few labels or codes that gives each row of a date its own, or whose name says shop."""
    sample = rows[np.argsort(time.values[rows], kind="stable")[-_SAMPLE_ROWS:]]
    days = np.unique(np.floor(time.values[sample]), return_inverse=True)[1]
    for column in table.columns:
        is_named = any(word in column.name.lower() for word in ("shop", "store", "branch", "outlet", "店", "拠点"))
        if column.id != time.id and (column.kind == "text" or is_named or identifier_of(table, column)):
            codes, levels = column.take(sample).levels
            if 1 < len(levels) <= min(_MOST_SHOPS, len(sample) // 3) and (
                (is_named and column.kind == "text") or len(np.unique(days * (len(levels) + 1) + codes)) == len(sample)
            ):
                return column
    return None


def _single_shops(table: Table, shop: Column, rows: Ints) -> tuple[Remedy, ...]:
    cells = shop.take(rows[:: 1 + len(rows) // 100_000 * 2])
    codes, levels = cells.levels
    remedies = []
    for code, level in enumerate(levels[:_SHOPS_OFFERED]):
        value = repr(float(cells.values[np.argmax(codes == code)])).removesuffix(".0")
        rule = f"{reference(shop.name)} = {literal(level) if shop.kind == 'text' else value}"
        label = _("Take only “{name}”").format(name=level)
        remedies.append(Remedy(label, Refilter(f"({table.filter}) and {rule}" if table.filter else rule)))
    return tuple(remedies)

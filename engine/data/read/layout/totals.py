"""Rows that sum up other rows, and would count them twice."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.column import Column
from engine.data.parse.raw import Grid
from engine.data.read.layout.sums import find_sums

_TOTAL = (
    r"(grand |sub-? ?)?totals?|sum|summe|gesamt|insgesamt|totaal|totale|итого|всего|"
    r"[合総小累]\s*計|総合計|計|総数|合计|합계"
)
_SUMMARY = (
    r"average|avg|mean|median|min|max|minimum|maximum|sd|std|st(d|andard)?\.? ?dev(iation)?|variance|count|all|overall|"
    r"% change|mittelwert|durchschnitt|moyenne|promedio|"
    r"平\s*均値?|中央値|最\s*[大小高低]値?|標準偏差|分散|全\s*体|前[年月期](同[月期])?[比差]|構成比|増\s*減率?|達成率"
)
_LABEL = (
    rf"(?i)^[(（【]?(({_TOTAL}|{_SUMMARY})[.:：)）】]?$|(grand |sub)?totals?\b|[合総小]計)"
    r"|( totals?| average|計|平均値?)$"
)
_PLAIN_TOTAL = re.compile(rf"[(（【]?({_TOTAL})[.:：)）】]?", re.IGNORECASE)
_SUMMARY_ROWS = 8
"""So many of a table's last rows may be a total or mean with other figures under it."""


def find_totals(grid: Grid, columns: Sequence[Column]) -> tuple[list[int], list[int]]:
    """The rows that are totals, and the rows that may be but that nothing shows to be."""
    totals, suspects = _called_totals(grid, columns)
    rest = np.delete(np.arange(len(columns[0])), totals) if totals else None
    sums, doubtful = find_sums(columns if rest is None else [column.take(rest) for column in columns])
    if rest is not None:
        sums, doubtful = rest[sums].tolist(), rest[doubtful].tolist()
    return sorted(totals + sums), sorted({*suspects, *doubtful} - set(sums))


def without_totals(columns: Sequence[Column], kept: Ints) -> list[Column]:
    """A year or group that is written only beside the totals that head their rows moves to the row below."""
    result, leading = [], True
    for column in columns:
        leading = leading and bool(column.filled[0]) and not column.filled[kept].any()
        after_total = np.diff(kept, prepend=-1) > 1
        part = column.take(kept - after_total if leading and np.count_nonzero(after_total) > 1 else kept)
        result.append(replace(part, typed=None) if part.typed is not None and not part.typed.count() else part)
    return result


def _called_totals(grid: Grid, columns: Sequence[Column]) -> tuple[list[int], list[int]]:
    count = len(columns[0])
    numbers = [column.values for column in columns if _holds_numbers(column)]
    if count < 3 or not numbers:
        return [], []
    labels = _labels(grid, columns)
    uses = Counter(label for label, _ in labels.values())
    if len(labels) > 5000:
        return [], []
    totals: list[int] = []
    data = np.ones(count, bool)
    data[list(labels)] = False
    ending, start = count - int(np.argmax(data[::-1])), 0
    for row, (label, among_numbers) in sorted(labels.items()):
        plain, last = bool(_PLAIN_TOTAL.fullmatch(label)), row >= ending and uses[label] == 1
        above = start + np.flatnonzero(data[start:row])
        groups = [rows for rows in ([above, np.flatnonzero(data)] if last or row == 0 else [above]) if len(rows)]
        filled = [values for values in numbers if not np.isnan(values[row])]
        # One column that adds up confirms “Total”, but a label such as “Total Wine” needs most columns to.
        sums = max(
            (sum(_is_sum(v[row], v[rows]) for v in filled) for rows in groups if plain or len(rows) > 1), default=0
        )
        near_end = last or (row >= count - _SUMMARY_ROWS and uses[label] == 1 and len(filled) > 1)
        means = sum(_is_mean(values[row], values[groups[-1]]) for values in filled) if near_end and groups else 0
        # A last row with a blank target may be a row to predict, so its label alone does not remove it.
        lacks_target = np.isnan(numbers[-1][row])
        follows = totals[-1:] == [row - 1]
        shown = (plain and (sums or among_numbers)) or 2 * max(sums, means) > len(filled)
        if shown or (last and (among_numbers or follows or (plain and not lacks_target))):
            totals.append(row)
        if totals[-1:] == [row] or uses[label] > 1 or len(labels) > 50:
            start = row + 1
    # A label such as Total or Average that also marks ordinary rows is a category.
    categories = {labels[row][0] for row in labels.keys() - totals}
    totals = [row for row in totals if labels[row][0] not in categories]
    if count - 1 not in labels and _is_unlabelled_total(columns, [*totals, count - 1]):
        totals.append(count - 1)
    summaries, unknown = _under_total(columns, totals, labels.keys(), numbers[-1])
    totals = sorted(totals + summaries)
    return totals, [*unknown, *(row for row in labels.keys() - totals if _PLAIN_TOTAL.fullmatch(labels[row][0]))]


def _under_total(
    columns: Sequence[Column], totals: list[int], labelled: Collection[int], target: Floats
) -> tuple[list[int], list[int]]:
    """Of the few rows under a closing total, such as a ratio to last year: those that are no data, and may be none."""
    first = next((row for row in totals if row >= len(target) - _SUMMARY_ROWS and row in labelled), None)
    below = [] if first is None else [row for row in range(first + 1, len(target)) if row not in totals]
    if first is None or not below:
        return [], []
    key = next(column for column in columns if column.typed is not None and column.filled[first])
    if key.kind != "text":  # Words where the dates or years stand. A later date means that the table goes on.
        return [] if key.present[below].any() else [row for row in below if key.filled[row]], []
    # After a subtotal of a few rows, or with a label that the data has, they begin the next group.
    is_repeated = key.head(first).texts().is_in(key.take(np.array(below)).listed()).any()
    if first != totals[0] or first < _SUMMARY_ROWS or is_repeated:
        return [], []
    figures = [row for row in below if key.filled[row] and not np.isnan(target[row])]
    return [row for row in figures if row in labelled], [row for row in figures if row not in labelled]


def _holds_numbers(column: Column) -> bool:
    return column.kind == "number" and bool(np.isfinite(column.values[:1]).any() or column.count)


def _labels(grid: Grid, columns: Sequence[Column]) -> dict[int, tuple[str, bool]]:
    """By row: a label that a total could have, and whether it stands in a column of values."""
    labels: dict[int, tuple[str, bool]] = {}
    for index, (raw, column) in enumerate(zip(grid, columns, strict=True)):
        if column.typed is not None and (column.kind == "text" or column.count < len(column)):
            rows = raw.where(_LABEL)
            if len(rows) <= 5000:
                for row, label in zip(rows.tolist(), raw.take(rows).texts, strict=True):
                    labels.setdefault(row, (label, column.kind != "text" and index < 2))
    return labels


def _is_sum(total: float, parts: Floats) -> bool:
    """Allows for parts that were rounded, where there are enough digits for that not to happen by chance."""
    with np.errstate(over="ignore", invalid="ignore"):
        error = abs(np.nansum(parts) - total)
    return bool(total != 0 and error <= abs(total) * 1e-3 and (error <= len(parts) / 2 or error <= abs(total) * 1e-9))


def _is_mean(mean: float, parts: Floats) -> bool:
    known = parts[parts == parts]
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(len(known) and np.ptp(known) > 0 and abs(known.mean() - mean) <= abs(mean) * 5e-3)


def _is_unlabelled_total(columns: Sequence[Column], leaving: list[int]) -> bool:
    """Whether the last row holds the sums of the others, in more columns than chance would give."""
    numbers = [column for column in columns if _holds_numbers(column)]
    rows = len(columns[0]) - len(leaving)
    if not numbers[-1].filled[-1]:
        return False
    others = (lambda values: values[:-1]) if len(leaving) == 1 else (lambda values: np.delete(values, leaving))
    sums = 0
    for column in numbers:
        parts = others(column.values)
        # A total is larger than its parts, which rules out nearly every last row without adding anything up.
        if abs(column.values[-1]) > np.fmax.reduce(np.abs(parts[:1000]), initial=0):
            sums += _is_sum(column.values[-1], parts)
    if not sums:
        return False
    filled = sum(bool(column.present[-1]) for column in numbers)
    if any(not column.filled[-1] and others(column.filled).all() for column in columns):
        return (sums > 1 and rows > 1) or (sums == filled and rows > 2)
    return sums == filled > 1 and rows > 4

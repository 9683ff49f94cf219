"""Totals that are known by their values, whatever they are called: a nation among its regions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import polars as pl

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column
from engine.data.parse.raw import matches

_FEWEST_PARTS = 4
_HEAD_ROWS = 2000
_MOST_COLUMNS = 30
_WHOLE = re.compile(
    r"全国|全國|전국|全[県都道府市区域体社店]|(world|national|nationwide|all|total)\b|.*計$", re.IGNORECASE
)


def find_sums(columns: Sequence[Column]) -> tuple[list[int], list[int]]:
    """The rows that are sums of four or more others, and those that are so in too few columns to be sure."""
    # “All years” is a label too, though its column holds numbers.
    labels = [column for index, column in enumerate(columns) if column.kind == "text" or not index]
    labels = [column for column in labels if column.typed is not None][:4]
    numbers = [column.values for column in columns if column.kind == "number"][:_MOST_COLUMNS]
    if not labels or not numbers or len(columns[0]) <= _FEWEST_PARTS:
        return [], []
    doubtful: list[int] = []
    with np.errstate(all="ignore"):
        for marks, groups, named in _candidates(columns, labels, numbers):
            verdict = _are_sums(marks, groups, numbers, named)
            if verdict:
                return np.flatnonzero(marks).tolist(), []
            if verdict is None:
                doubtful = np.flatnonzero(marks).tolist()
        return _sum_beside_larger(labels[0], numbers) or ([], doubtful)


def _sum_beside_larger(label: Column, numbers: list[Floats]) -> tuple[list[int], list[int]] | None:
    """A region's total at either end of its parts, and beyond it one or two larger rows, such as the nation's."""
    if len(numbers) < 2 or not _FEWEST_PARTS + 1 < len(label) <= _HEAD_ROWS:
        return None
    table, rows = np.array(numbers), np.arange(len(label))
    for order, outer in product((rows, rows[::-1]), (1, 2)):
        beyond, row, parts = order[:outer], order[outer], order[outer + 1 :]
        sums = np.abs(np.nansum(table[:, parts], axis=1) - table[:, row]) < 1e-2 * table[:, row]
        if sums.sum() > 1 and (table[sums][:, beyond].min(axis=1) > table[sums, row]).all():
            inner = order[outer:]
            if _are_sums(inner == row, np.zeros(len(inner), np.int64), list(table[:, inner]), False):
                return [int(row)], sorted(beyond.tolist())
    return None


def _candidates(
    columns: Sequence[Column], labels: list[Column], numbers: list[Floats]
) -> Iterator[tuple[Flags, Ints, bool]]:
    """The rows that may be totals, each row's group, and whether their label is a word for a whole."""
    heads = np.nan_to_num(np.abs([values[:_HEAD_ROWS] for values in numbers]), posinf=0)
    heads = heads[heads.max(axis=1) > 2 * heads.mean(axis=1)]
    for row, _count in Counter(heads.argmax(axis=1).tolist()).most_common(2):
        for label in labels:
            assert label.typed is not None
            if label.kind != "text" and np.isfinite(label.values[row]):
                continue
            text = label.typed[row]
            marks = matches(label.typed.head(_HEAD_ROWS).eq_missing(text))
            # Totals hold about half of a column's sum, and are far larger than the other rows.
            share = (heads[:, marks].sum(axis=1) / heads.sum(axis=1)).max()
            if share < 1 / 3 or share * (1 - marks.mean()) <= 2 * (1 - share) * marks.mean():
                continue
            named = bool(_WHOLE.match(text or ""))
            if len(label) > _HEAD_ROWS:
                # A large table is looked at in full only if its first rows give a reason.
                first = [column.part(slice(_HEAD_ROWS)) for column in columns if column is not label]
                first_numbers = [values[:_HEAD_ROWS] for values in numbers]
                if not (marks[0] and share > 0.49) and not any(
                    _are_sums(marks, groups, first_numbers, named) for groups in _groupings(marks, first)
                ):
                    continue
                marks = matches(label.typed.eq_missing(text))
            for groups in _groupings(marks, [column for column in columns if column is not label]):
                yield marks, groups, named
    for values in numbers[-2:] if len(heads) else ():
        yield from _headings(values)


def _groupings(marks: Flags, columns: list[Column]) -> Iterator[Ints]:
    """All rows as one group; or the rows below each mark, above it, or with the same year or other key as it."""
    count = np.count_nonzero(marks)
    if count == 1:
        yield np.zeros(len(marks), np.int64)
        return
    if count * _FEWEST_PARTS >= len(marks):
        return
    yield np.cumsum(marks)
    yield np.cumsum(marks) - marks
    keys = [column.texts() if column.kind == "text" else pl.Series(column.values) for column in columns[:6]]
    keys = [key for key in keys if key.head(_HEAD_ROWS).n_unique() * _FEWEST_PARTS <= len(key)]
    # A key has the same values among the totals as among their parts.
    keys = [key for key in keys if key.filter(~marks).head(_HEAD_ROWS).is_in(key.filter(marks).implode()).mean() == 1]
    if keys:
        rows = pl.DataFrame({str(place): key for place, key in enumerate(keys)}).hash_rows()
        yield rows.rank("dense").to_numpy().astype(np.int64)


def _headings(values: Floats) -> Iterator[tuple[Flags, Ints, bool]]:
    """Rows of any label that each head a run of their parts, if such runs make up the whole table."""
    if len(values) > _HEAD_ROWS or not (values >= 0).all():
        return
    running = np.cumsum(values)
    for top in (1, 0):
        marks, row = np.zeros(len(values), bool), top
        while row < len(values):
            end = int(np.searchsorted(running, (running[row] + values[row]) * (1 + 1e-12), "right")) - 1
            if end <= row or not np.isclose(running[end] - running[row], values[row], rtol=1e-9):
                break
            marks[row], row = True, end + 1
        else:
            groups = np.cumsum(marks)
            marks[0] = True
            if groups[-1] > 1 and (not top or np.isclose(running[-1], 3 * values[0], rtol=1e-9)):
                yield marks, groups, False


def _are_sums(marks: Flags, groups: Ints, numbers: list[Floats], named: bool) -> bool | None:
    """None if it could be either. A rate or a code lies among or below its parts, and counts for neither."""
    size, parts = int(groups.max()) + 1, groups[~marks]
    counts, own = np.bincount(parts, minlength=size), groups[marks]
    judged = counts[own] >= _FEWEST_PARTS
    if not judged.any() or np.bincount(own).max() > 1:
        return False
    exact, near, above, others, largest = 0, 0, 0, 0, 0.0
    for values in numbers:
        totals, rest = values[marks], values[~marks]
        most, least = np.full(size, -np.inf), np.full(size, np.inf)
        np.fmax.at(most, parts, rest)
        np.fmin.at(least, parts, rest)
        known = judged & np.isfinite(totals + most[own]) & ((totals != most[own]) | (totals != least[own]))
        if not known.any():
            continue
        error = np.abs(np.bincount(parts, np.nan_to_num(rest), size)[own] - totals)
        # Each part may have been rounded by half a unit.
        share = np.where((error <= counts[own] / 2) & (totals != most[own]), error / np.abs(totals), np.inf)
        if np.mean(share[known] <= 1e-2) > 2 / 3:
            near += 1
            exact += bool(np.mean(share[known] <= 1e-3) > 2 / 3)
            largest = max(largest, np.abs(totals[known]).max())
        elif np.mean(totals[known] > most[own][known]) > 1 / 2:
            above += 1
        else:
            others += 1
    evidence = (near if near > 1 or named else exact) * np.count_nonzero(judged)
    # One column of small counts adds up by chance.
    beyond_chance = largest >= 20 or (not others and (near > 1 or named))
    if evidence and near >= 3 * above and (evidence > 1 or named or not others) and beyond_chance:
        return True
    return None if exact and (largest >= 100 or not others + above) else False

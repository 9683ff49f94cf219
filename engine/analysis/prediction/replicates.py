"""Rows that are repeated readings of one sample, and the one answer that their mean gives.

The mean of k readings has the variance s² / k, so it is solved for as one reading of weight k.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.analysis.prediction.predictions import Predictions, Samples, solve_with_marks
from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column
from engine.data.identifiers import identifier_of
from engine.model.distributions import f_tail
from engine.model.inference import Inference
from engine.model.prediction.forecasts import own_errors
from engine.model.prediction.marks import Mark, in_order
from engine.model.prediction.solving import Solutions

_DISAGREEMENT = 0.001
"""The p below which readings scatter too much more than the standards to be taken as replicates."""
_MOST_ROWS = 10_000


def with_sample_means(each: Predictions, inference: Inference) -> Predictions:
    """The same, with `samples` where some of the rows that were solved for have one name."""
    if isinstance(each.found, Solutions) and each.analysis.sole_feature and len(each.rows) <= _MOST_ROWS:
        return next(filter(None, (_averaged(each, names, inference) for names in _name_columns(each))), each)
    return each


def _averaged(each: Predictions, names: Column, inference: Inference) -> Predictions | None:
    """None where most rows disagree with their namesakes: the texts are then no samples' names."""
    rows, family, weighing = each.rows, inference.fit.family, each.features.find(each.analysis.spec.weights)
    with np.errstate(all="ignore"):
        readings = family.link(each.readings)
    weights = weighing.values[rows] if weighing else np.ones(len(rows))
    errors = own_errors(inference, weights if weighing else None, len(rows))
    usable = np.isfinite(readings + errors) & ~each.table.excluded[rows]
    firsts, disagreeing = _replicates(np.where(usable, names.take(rows).levels[0], -1), readings, errors, inference)
    if disagreeing.mean() > 0.5:
        return None
    each = replace(each, named_by=names, marks=in_order([*each.marks, Mark("readings_disagree", disagreeing)]))
    firsts, places, counts = np.unique(firsts, return_inverse=True, return_counts=True)
    if counts.max() < 2:
        return each
    totals = np.bincount(places, weights).astype(float)
    with np.errstate(all="ignore"):
        means = family.mean(np.bincount(places, weights * readings) / totals)
    means = np.where(counts > 1, means, each.readings[firsts])
    targets = np.where(each.table.excluded[rows[firsts]], np.nan, means)
    totals = np.where(np.isfinite(errors[firsts]), totals, np.nan)
    found, marks = solve_with_marks(inference, [np.zeros(len(firsts))], 0, targets, totals)
    renewed = {mark.code for mark in marks}
    marks += [replace(mark, flags=mark.flags[firsts]) for mark in each.marks if mark.code not in renewed]
    averaged = replace(each, rows=rows[firsts], found=found, marks=in_order(marks), readings=means, counts=counts)
    return replace(each, samples=Samples(averaged, places))


def _name_columns(each: Predictions) -> Iterator[Column]:
    """Those of texts or ids that repeat among the rows, and in which standards of one name have one value.

    So a batch, a day or a type is none. One that names no standard must come before any that tells the rows apart.
    """
    first, fitted, told_apart = each.analysis.table, each.analysis.design.rows[:_MOST_ROWS], False
    for column in each.table.columns:
        is_name = column.kind == "text" or identifier_of(each.table, column) in ("id", "code")
        if not is_name or column.role in ("result", "hidden") or not (cells := column.take(each.rows)).count:
            continue
        if len(cells.levels[1]) == cells.count:
            told_apart = True
            continue
        names = first.named(column.name).take(fitted).listed() if column.name in first.names else []
        standards = {pair for pair in zip(names, each.subject.values[fitted].tolist(), strict=False) if pair[0]}
        if len(standards) == len(dict(standards)) and (standards or not told_apart):
            yield column


def _replicates(codes: Ints, readings: Floats, errors: Floats, inference: Inference) -> tuple[Ints, Flags]:
    """For each row, the first of those that it is averaged with; and whether the F test keeps it from its namesakes."""
    firsts, disagreeing = np.arange(len(codes)), np.zeros(len(codes), bool)
    for code in np.flatnonzero(np.bincount(codes[codes >= 0]) > 1):
        these = np.flatnonzero(codes == code)
        with np.errstate(all="ignore"):
            misses = (readings[these] - np.average(readings[these], weights=errors[these] ** -2)) / errors[these]
        p = f_tail(float(misses @ misses) / (len(these) - 1), len(these) - 1, inference.fit.freedom)
        if p >= _DISAGREEMENT:
            firsts[these] = these[0]
        disagreeing[these] = p < _DISAGREEMENT
    return firsts, disagreeing

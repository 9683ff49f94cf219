"""The training and the validated error against the number of rows that are fitted."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.validation.costs import as_errors, costs_on
from engine.arrays import Floats, Ints
from engine.model.cross_validation import Folds, TimeOrder
from engine.model.design import Design
from engine.model.fit import Fit
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.progress import standing_at
from engine.text.translation import _

_SIZES = 10
_ENOUGH_TESTED = 5000
"""Rows. A long table needs fewer of its folds."""
_LATEST_PERIODS = 3


@dataclass(frozen=True, eq=False)
class LearningCurve:
    rows: Ints
    training: Floats
    validated: Floats
    """Both are RMSEs for least squares, and else mean deviances."""
    ordered_by: str | None


def learning_curve(design: Design, fit: Fit, spec: ModelSpec) -> LearningCurve:
    """A size is left out if any fold cannot be fitted at it, as the others alone would flatter it."""
    if spec.time is not None:
        raise Refusal("no_learning_curve", _("A forecast over time has no learning curve. See its back-test."))
    time_order = TimeOrder.of(design)
    splits = _splits(design, time_order)
    most = min(len(training) for training, _test in splits)
    fewest = max(len(fit.free) + 2 if fit.penalty == "none" else 3, min(most // 100, 4 * len(fit.free)))
    sizes = np.unique(np.geomspace(fewest, most, _SIZES).round().astype(np.int64)).tolist() if fewest < most else []
    settled, points = replace(spec, penalty=fit.penalty, strength=fit.strength), []
    for size in sizes:
        with standing_at(size / most / 2), suppress(Refusal):
            points.append((size, *_errors(design, fit, settled, [(np.sort(a[:size]), b) for a, b in splits])))
    if len(points) < 2:
        message = _("There are too few rows for a learning curve of this model. Use fewer terms, or a penalty.")
        raise Refusal("too_few_rows", message)
    rows, training, validated = map(np.array, zip(*points, strict=True))
    return LearningCurve(rows, training, validated, time_order.name if time_order else None)


def _splits(design: Design, time_order: TimeOrder | None) -> list[tuple[Ints, Ints]]:
    """Training rows in the order in which they are taken (at random, or the latest first), and the rows to test."""
    folds, random, splits = Folds.of(design, time_order), np.random.default_rng(0), []
    wanted = _LATEST_PERIODS if time_order else -(-_ENOUGH_TESTED // len(folds.rows[-1]))
    for test, others in [*folds.splits()][-wanted:]:
        rows = np.sort(np.concatenate([folds.rows[other] for other in others]))
        order = np.argsort(-time_order.dates[rows], kind="stable") if time_order else random.permutation(len(rows))
        splits.append((rows[order], folds.rows[test]))
    return splits


def _errors(design: Design, fit: Fit, spec: ModelSpec, splits: list[tuple[Ints, Ints]]) -> Floats:
    costs, weights = [], []
    for split in splits:
        if not (fit.quadratic or np.ptp(design.target[split[0]])):
            raise Refusal("too_few_rows", _("Too few rows differ in their target for cross-validation."))
        coefficients = fit.family.fit(design.only(split[0]), spec).coefficients
        costs.append([costs_on(fit, design, rows, coefficients)[0] for rows in split])
        weights.append([design.weight_of(rows) for rows in split])
    return as_errors(fit, np.average(costs, axis=0, weights=weights))

"""The error of the model that a search was given, in the search's own folds."""

from contextlib import suppress

import numpy as np

from engine.analysis.suggestion.forms import standardised
from engine.analysis.suggestion.result import HeldOut
from engine.analysis.suggestion.searched_rows import SearchedRows
from engine.model.cross_validation import Folds
from engine.model.design import Design, build_design
from engine.model.families import family_of
from engine.model.families.generalised import GeneralisedFit
from engine.model.spec import ModelSpec, factors_of
from engine.problems import Refusal

_QUICK_CELLS = 5_000_000


def error_of(spec: ModelSpec, sample: SearchedRows) -> HeldOut:
    """On those of the rows that it can use."""
    if sample.validation.sampled and any(factor.lag for part in spec.parts for factor in factors_of(part)):
        return HeldOut()  # In a sample, the row above is not the one before.
    with suppress(Refusal):
        design = build_design(sample.table, spec)
        folds = Folds([rows[design.used[rows]] for rows in sample.folds.rows], sample.folds.in_time_order)
        if len(folds.rows) > 1 and all(map(len, folds.rows)):
            small = len(design.rows) * len(design.encoding.terms) <= _QUICK_CELLS
            if small and (spec.family, spec.penalty, spec.intercept) == ("linear", "none", True):
                return _quick_error(design, folds, spec.log_target)
            fit = family_of(spec).fit(design, spec)
            if not isinstance(fit, GeneralisedFit):
                return HeldOut(fit.validated_rmse(design, folds))
            deviance, rmse = fit.validated(design, folds)
            return HeldOut(rmse, deviance / 2) if spec.family == "logistic" else HeldOut(rmse)
    return HeldOut()


def _quick_error(design: Design, folds: Folds, log_target: bool) -> HeldOut:
    """By the normal equations, which give the few digits that are quoted in a tenth of an exact fit's time."""
    block = design.block(np.concatenate(folds.rows))
    weights = np.ones(len(block)) if block.weights is None else block.weights / block.weights.mean()
    matrix, mean = design.matrix(block), block.target.mean()
    matrix[1:] = standardised(matrix[1:])
    parts = np.split(np.arange(len(block)), np.cumsum([*map(len, folds.rows)])[:-1])
    rooted = np.vstack([matrix, block.target - mean]) * np.sqrt(weights)
    grams, squares, weight = [(some := rooted[:, rows]) @ some.T for rows in parts], np.zeros(2), 0.0
    for test, fitted in folds.splits():
        gram, rows = np.sum([grams[fold] for fold in fitted], axis=0), parts[test]
        with_ridge = gram[:-1, :-1] + 1e-11 * gram[0, 0] * np.eye(len(matrix))
        pair = np.array([mean + np.linalg.solve(with_ridge, gram[-1, :-1]) @ matrix[:, rows], block.target[rows]])
        misses = np.array([np.subtract(*(np.exp(pair) if log_target else pair)), np.subtract(*pair)])
        squares += misses**2 @ weights[rows]
        weight += weights[rows].sum()
    rmse, as_fitted = np.sqrt(squares / weight).tolist()
    return HeldOut(rmse, log_rmse=as_fitted) if log_target else HeldOut(rmse)

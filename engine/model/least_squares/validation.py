"""Cross-validation of least squares. Each fold is summarised once; training and testing then need no rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.cross_validation import Folds
from engine.model.design import Design
from engine.model.least_squares.gram import shifted_factor, typical_values, unshifted
from engine.model.least_squares.penalties import Standardised
from engine.model.least_squares.summary import Summary, check_sizes, summarise, summarise_factor
from engine.model.spec import Penalty

_FEW_ROWS = 10
"""To a term. The sums of so few rows are often ill-conditioned, and factoring the rows themselves is quicker."""


def fold_factors(design: Design, folds: Folds) -> list[Floats]:
    """For each fold, a factor of its [X y]."""
    if len(design.rows) > _FEW_ROWS * len(design.encoding.terms) * len(folds.rows) or design.encoding.indicators:
        return [summarise(design, rows).cost.with_target for rows in folds.rows]
    shifts = typical_values(design, design.rows)
    return [unshifted(shifted_factor(design, rows, shifts), shifts, design.encoding.intercept) for rows in folds.rows]


def nested_summaries(designs: Sequence[Design], folds: Folds) -> Iterator[tuple[Summary | None, list[Floats]]]:
    """Of designs whose rows and terms the last one has, from one pass over those. Each comes with its `fold_factors`.

    Some columns of a factor are a factor of those variables.
    """
    widest = designs[-1]
    places = {key: place for place, key in enumerate(widest.encoding.keys, not widest.encoding.intercept)}
    with np.errstate(all="ignore"):
        shifts = typical_values(widest, widest.rows)
        factors = [shifted_factor(widest, rows, shifts) for rows in folds.rows]
        whole = np.asarray(np.linalg.qr(np.vstack(factors), mode="r"))
        check_sizes(widest, np.linalg.norm(unshifted(whole, shifts, True), axis=0) / abs(whole[0, 0]))
    for design in designs:
        intercept = design.encoding.intercept
        own = [0, *map(places.__getitem__, design.encoding.keys[intercept:]), len(shifts) - 1]
        parts = [unshifted(factor[:, own], shifts[own], intercept) for factor in factors]
        yield summarise_factor(design, whole[:, own], shifts[own]), parts


def held_out_rmse(
    design: Design,
    folds: Folds,
    factors: Sequence[Floats],
    penalty: Penalty,
    strengths: Floats,
    dropped: Sequence[int] = (),
    unlogged: bool = False,
) -> Floats:
    """For each strength. Scaling is learnt from the training rows alone.

    With `unlogged`, a log target is judged in its own units, which does take a pass over the test rows.

    Stacked factors S of some folds' [X y] have the same SᵀS as those folds' rows, so one QR of S factors them all.
    """
    weights = [len(rows) if design.weights is None else design.weights[rows].sum() for rows in folds.rows]
    squares, tested = np.zeros(len(strengths)), 0.0
    for index, others in folds.splits():
        stacked = np.vstack([factors[other] for other in others])
        factor = np.asarray(np.linalg.qr(stacked, mode="r"))
        factor[:, list(dropped)] = 0
        weight = sum(weights[other] for other in others)
        training = Standardised.of(factor, weight, design.encoding.intercept)
        # Least squares is the limit of ridge, which also settles a term that the training rows lack.
        path = training.path("ridge", np.zeros(1)) if penalty == "none" else training.path(penalty, strengths)
        if unlogged:
            squares += _unlogged_squares(design, folds.rows[index], path)
        else:
            squares += ((path @ factors[index][:, :-1].T - factors[index][:, -1]) ** 2).sum(axis=1)
        tested += weights[index]
    return np.sqrt(squares / tested)


def _unlogged_squares(design: Design, rows: Ints, path: Floats) -> Floats:
    squares = np.zeros(len(path))
    for block in design.blocks(rows):
        with np.errstate(over="ignore"):
            misses = (np.exp(design.sparse_rows(block).combined(path)) - np.exp(block.target)) ** 2
        squares += misses.sum(axis=1) if block.weights is None else misses @ block.weights
    return squares

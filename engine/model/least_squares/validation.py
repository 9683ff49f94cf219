"""Cross-validation of least squares. Each fold is summarised once; training and testing then need no rows."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.cross_validation import Folds
from engine.model.design import Design
from engine.model.least_squares.penalties import Standardised
from engine.model.least_squares.summary import summarise
from engine.model.spec import Penalty


def held_out_rmse(
    design: Design,
    folds: Folds,
    penalty: Penalty,
    strengths: Floats,
    dropped: Sequence[int] = (),
    unlogged: bool = False,
) -> Floats:
    """For each strength. Scaling is learnt from the training rows alone.

    With `unlogged`, a log target is judged in its own units, which does take a pass over the test rows.

    Stacked factors S of some folds' [X y] have the same SᵀS as those folds' rows, so one QR of S factors them all.
    """
    summaries = [summarise(design, rows) for rows in folds.rows]
    squares, tested = np.zeros(len(strengths)), 0.0
    for index, others in folds.splits():
        stacked = np.vstack([summaries[other].cost.with_target for other in others])
        factor = np.asarray(np.linalg.qr(stacked, mode="r"))
        factor[:, list(dropped)] = 0
        weight = sum(summaries[other].moments.weight for other in others)
        training = Standardised.of(factor, weight, design.encoding.intercept)
        # Least squares is the limit of ridge, which also settles a term that the training rows lack.
        path = training.path("ridge", np.zeros(1)) if penalty == "none" else training.path(penalty, strengths)
        test = summaries[index].cost
        if unlogged:
            squares += _unlogged_squares(design, folds.rows[index], path)
        else:
            squares += test.least + ((path @ test.factor.T - test.effects) ** 2).sum(axis=1)
        tested += summaries[index].moments.weight
    return np.sqrt(squares / tested)


def _unlogged_squares(design: Design, rows: Ints, path: Floats) -> Floats:
    squares = np.zeros(len(path))
    for block in design.blocks(rows):
        with np.errstate(over="ignore"):
            misses = (np.exp(design.sparse_rows(block).combined(path)) - np.exp(block.target)) ** 2
        squares += misses.sum(axis=1) if block.weights is None else misses @ block.weights
    return squares

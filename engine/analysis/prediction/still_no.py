"""The rows whose yes or no is still no, such as the customers who have not left, by their chance of yes."""

from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.prediction.predictions import Predictions
from engine.arrays import Ints
from engine.model.prediction.forecasts import forecast_at
from engine.model.prediction.marks import cell_marks, in_order


def rows_still_no(analysis: Analysis) -> Ints:
    """Held-out rows are among them, and excluded ones are not."""
    return np.flatnonzero((analysis.design.observed == 0) & analysis.table.included)


def likeliest(analysis: Analysis, threshold: float, most: int | None = None) -> Predictions:
    """The highest probability first. Rows without one come last, and in the whole list their marks say why."""
    table, design, rows = analysis.table, analysis.design, rows_still_no(analysis)
    rows = rows[np.argsort(-analysis.fitted[rows], kind="stable")[:most]]
    block = design.block(rows)
    found = replace(forecast_at(analysis.inference, block.inputs, block.weights, len(rows)), rows=rows)
    marks = [
        replace(mark, flags=mark.flags[rows])
        for basis, values in zip(design.encoding.inputs, design.inputs, strict=True)
        for mark in (cell_marks(basis, table.column(basis.column), values) if most is None else ())
    ]
    return Predictions(analysis, None, rows, analysis.target, found, table, in_order(marks), threshold=threshold)

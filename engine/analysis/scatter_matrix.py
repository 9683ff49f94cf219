"""The points and correlations of the scatter matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import MOST_POINTS, Scatter, scatter_of
from engine.arrays import Floats
from engine.model.factorisation import SIZE_LIMIT
from engine.progress import checkpoint

MOST_COLUMNS = 4
"""Besides the target."""


@dataclass(frozen=True, eq=False)
class ScatterMatrix:
    choices: dict[int, str]
    """The names of the columns that can be shown, by id: the features by how much they matter, then the others."""
    columns: list[int]
    """The ids of those that are shown. The target follows them in `names` and `dates`."""
    names: list[str]
    dates: list[bool]
    correlations: Floats
    scatters: dict[tuple[int, int], Scatter]
    """By row and column, below the diagonal."""


def scatter_matrix(analysis: Analysis, wanted: Sequence[int] = ()) -> ScatterMatrix:
    """The target and the wanted columns, or else the features that matter most, on the fitted and the excluded rows."""
    design, table, importances = analysis.design, analysis.table, analysis.importances
    usable = [column for column in table.columns if column.kind != "text" and column.id != analysis.target.id]
    choices = {column.id: column.name for column in sorted(usable, key=lambda each: -importances.get(each.id, -1))}
    features = [column for column in choices if column in importances]
    shown = ([column for column in dict.fromkeys(wanted) if column in choices] or features or [*choices])[:MOST_COLUMNS]
    columns = [*map(table.column, shown), analysis.target]
    names, values = [column.name for column in columns], [*(column.values for column in columns[:-1]), design.target]
    if analysis.spec.log_target:
        names[-1] = analysis.left_side
    for index, term in design.encoding.plain_terms.items():  # A logarithm is shown as the model has it.
        if (source := design.encoding.inputs[index]).column in shown and not source.linear_scale:
            place = shown.index(source.column)
            names[place], values[place] = design.encoding.labels[term], source.scaled(design.inputs[index])
    dates = [column.kind == "date" for column in columns]
    known = np.where(design.to_predict | design.left_out, np.nan, 0.0)
    values = [np.where(np.abs(each) < SIZE_LIMIT, each + known, np.nan) for each in values]
    correlations, scatters = np.eye(len(names)), {}
    for column, row in combinations(range(len(names)), 2):
        checkpoint()
        x, y = values[column], values[row]
        scatters[row, column] = scatter_of("", names[column], names[row], x, y, "none", design.used, MOST_POINTS // 3)
        both = design.used & np.isfinite(x + y)
        correlations[row, column] = correlations[column, row] = _correlation(x[both], y[both], design.weights_at(both))
    return ScatterMatrix(choices, shown, names, dates, correlations, dict(sorted(scatters.items())))


def _correlation(x: Floats, y: Floats, weights: Floats | None) -> float:
    if len(x) < 2 or not (np.ptp(x) and np.ptp(y)):
        return np.nan
    covariances = np.cov(x / np.abs(x).max(), y / np.abs(y).max(), aweights=weights, ddof=0)
    spread = np.sqrt(np.diag(covariances)).prod()  # Under tiny weights, the product of the variances underflows.
    return float(covariances[0, 1] / spread) if spread else np.nan

"""Tells outliers from missing terms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.findings.missing_terms import (
    MOST_CURVES_TRIED,
    curvature,
    missed_curves,
    unused_column,
    with_next_powers,
)
from engine.analysis.findings.odd_rows import outlier_findings, without_rows
from engine.analysis.findings.rules import CHANCE, is_checkable
from engine.arrays import Ints
from engine.model.assessment.influential import influential_rows
from engine.model.outliers import outlying_rows
from engine.model.spec import MOST_DEGREE
from engine.problems import Problem, Refusal
from engine.project.edits import edit_for
from engine.project.project import Project

_MOST_FURTHER_ROUNDS = 8
"""Of adding terms in the search for masked outliers, beyond one for each feature."""


def causes(analysis: Analysis) -> list[Problem]:
    """Outliers can imitate or mask curvature, and curvature or an unused column can imitate or mask outliers."""
    outliers = _outliers(analysis)
    rest = without_rows(analysis, outliers)
    missing = [*(curvature(rest) if rest else ()), *unused_column(analysis)] or [*_curve_through(analysis, outliers)]
    if not missing:
        return list(outlier_findings(analysis, outliers))
    distances = analysis.diagnostics.influence.cooks_distances
    dominant = outliers[distances[outliers] > 1]
    rows = np.union1d(analysis.design.rows[dominant], _outliers_after_remedies(analysis, missing[0]))
    indices = np.flatnonzero(np.isin(analysis.design.rows, rows))
    odd = list(outlier_findings(analysis, indices, in_this_fit=bool(np.isin(indices, outliers).all())))
    return odd + missing if len(dominant) else missing + odd


def _outliers(analysis: Analysis) -> Ints:
    if not is_checkable(analysis):
        return np.empty(0, np.int64)
    search = outlying_rows if analysis.spec.family == "linear" else influential_rows
    return search(analysis.design, analysis.diagnostics.influence, CHANCE)


def _curve_through(analysis: Analysis, outliers: Ints) -> Iterator[Problem]:
    """Outliers at different places that all lie on one curve are curvature, though the other rows do not show it."""
    for bend in curvature(analysis) if len(outliers) > 1 else ():
        places = analysis.table.named(bend.columns[0]).values[analysis.design.rows[outliers]]
        if len(set(places)) > 1 and not len(_outliers(_remedied(analysis, bend))):
            yield bend


def _remedied(analysis: Analysis, finding: Problem) -> Analysis:
    return analyse(analysis.table, edit_for(finding.remedies[0]).apply(Project(analysis.table))[0].model)


def _outliers_after_remedies(analysis: Analysis, first: Problem) -> Ints:
    """The table's rows that are outliers once the model has the columns and powers that it lacks.

    Each curved feature gets one spare power, or the remaining curvature would look like outliers at its ends.
    """
    degrees = {feature.column: feature.degree for feature in analysis.spec.features}
    with suppress(Refusal):
        analysis = _remedied(analysis, first)
        for _round in range(min(len(degrees), MOST_CURVES_TRIED) + _MOST_FURTHER_ROUNDS):
            if not (wider := _with_missing_terms(analysis)):
                bent = [f.column for f in analysis.spec.features if degrees.get(f.column, 1) < f.degree < MOST_DEGREE]
                spare = analyse(analysis.table, analysis.spec.with_next_power(bent)) if bent else analysis
                return spare.design.rows[_outliers(spare)]
            analysis = wider
    return np.empty(0, np.int64)


def _with_missing_terms(analysis: Analysis) -> Analysis | None:
    """With every power that the rows call for, with or without their outliers, or else with an unused column."""
    curves = missed_curves(analysis)
    if not curves and len(outliers := _outliers(analysis)) and (rest := without_rows(analysis, outliers)):
        curves = missed_curves(rest)
    if curves:
        return analyse(analysis.table, with_next_powers(analysis.spec, (curve.feature for curve in curves)))
    return next((_remedied(analysis, finding) for finding in unused_column(analysis)), None)

"""The tables of a descent: its coefficients, the shape of its cost, a race, and every step."""

from __future__ import annotations

from collections.abc import Sequence
from math import nan

import numpy as np

from engine.analysis.analysis import Analysis
from engine.data.column import Column
from engine.data.table import Table
from engine.descent.history import RunHistory
from engine.descent.objective import Objective
from engine.descent.run import Run
from engine.descent.setup import RunSetup
from engine.model.families.gaussian import LogNormal
from engine.model.fit import Fit
from engine.text.glossary import explained
from engine.text.headings import r_squared_heading, rmse_heading
from engine.text.result_table import Cell, ResultTable, Scientific, ThreeDigits
from engine.text.translation import _


def descent_table(analysis: Analysis, fit: Fit | None, deviance: float | None = None) -> ResultTable:
    """The current coefficients, from descent or set by hand, beside the exact ones.

    Unless it is given, the deviance of a yes/no or count model takes a pass over the rows.
    """
    exact = analysis.fit
    fit = fit or analysis.fit_at(nan * exact.coefficients)
    rows: list[tuple[Cell, ...]] = list(
        zip(analysis.design.encoding.labels, fit.estimates, exact.estimates, strict=True)
    )
    if exact.quadratic is None:
        rows.append((_error_heading(exact), fit.deviance if deviance is None else deviance, exact.deviance))
    else:
        rows.append((_error_heading(exact), fit.rmse, exact.rmse))
        explained_now = round(fit.r_squared, 12) + 0.0  # A model with no slopes has 0, not its rounding error.
        if not analysis.series:
            rows.append((r_squared_heading(exact.intercept), explained_now, exact.r_squared))
    with np.errstate(over="ignore", invalid="ignore"):
        predictions = fit.predict(*analysis.first_forecast_terms)
    for row, now, value in zip(analysis.forecasts.rows, predictions, analysis.forecasts.values, strict=False):
        name = analysis.series.label(row) if analysis.series else _("row {row}").format(row=row + 1)
        rows.append((name, now, value))
    return ResultTable([_("term"), explained("descent", _("descent")), explained("exact", _("exact"))], rows)


def _error_heading(exact: Fit) -> str:
    """Of the measure that descent lowers."""
    if exact.quadratic is None:
        return explained("deviance", _("deviance"))
    if exact.whitened:
        return explained("whitened_rmse", _("whitened RMSE"))
    return explained("rmse", _("RMSE of the log")) if isinstance(exact.family, LogNormal) else rmse_heading()


def range_table(objective: Objective) -> ResultTable:
    names, ranges = objective.design.encoding.labels, zip(objective.exact.free, *objective.scaled_ranges(), strict=True)
    rows = [(names[term], ThreeDigits(low), ThreeDigits(high)) for term, low, high in ranges]
    return ResultTable([_("scaled feature"), _("from"), _("to")], rows[objective.exact.intercept :])


def curvature_table(setup: RunSetup) -> ResultTable:
    objective = setup.objective
    rows: list[tuple[Cell, Cell]] = [
        (explained("steepest", _("steepest curvature λmax")), float(objective.curvatures[-1])),
        (explained("flattest", _("flattest curvature λmin")), float(objective.curvatures[0])),
        (explained("condition", _("condition number λmax / λmin")), objective.condition),
        (explained("alpha_limit", _("batch descent diverges above α = 2 / λmax")), objective.alpha_limit),
    ]
    if setup.half_life < np.inf:
        rows.append((explained("half_life", _("steps until the rate has halved")), ThreeDigits(setup.half_life)))
    return ResultTable(
        ("", ""),
        rows,
        _("The shape of the cost") if objective.is_quadratic else _("The shape of the cost at the optimum"),
    )


def race_table(runs: Sequence[tuple[str, Run]], with_gap: bool = True) -> ResultTable:
    outcomes = {
        None: "…",
        "converged": _("converged"),
        "diverged": _("diverged"),
        "stopped_by_rule": _("stopped short"),
        "step_limit": _("out of steps"),
    }
    rows: list[list[Cell]] = [
        [
            name,
            outcomes[run.status],
            run.step,
            ThreeDigits(run.step / run.setup.steps_per_pass),
            run.fit.rmse if run.objective.is_quadratic else run.deviance,
            Scientific(run.gap) if with_gap else "?",
        ]
        for name, run in runs
    ]
    return ResultTable(
        [
            _("settings"),
            _("outcome"),
            explained("steps", _("steps")),
            explained("passes", _("passes")),
            _error_heading(runs[0][1].objective.exact),
            explained("gap", _("gap")),
        ],
        rows,
    )


def trace_columns(histories: Sequence[RunHistory]) -> list[Column]:
    """Every kept step with its cost, θ and coefficients. Several histories follow one another, each with its name."""
    parts, objective = [], histories[0].run.objective
    names = [objective.design.encoding.labels[term] for term in objective.exact.free]
    for history in histories:
        steps, own = history.trace.steps, history.run.objective
        coefficients = own.coefficients(steps.thetas)[:, own.exact.free]
        parts.append(
            np.column_stack([steps.numbers + history.offset, steps.costs, steps.gaps, steps.thetas, coefficients])
        )
    header = ["step", "cost", "gap", *(f"theta {name}" for name in names), *(f"coefficient {name}" for name in names)]
    columns = [Column(0, name, values) for name, values in zip(header, np.vstack(parts).T, strict=True)]
    labels = np.repeat(
        [f"{index + 1} {history.label}".strip() for index, history in enumerate(histories)], list(map(len, parts))
    )
    return [*(Table.from_columns({"run": labels}).columns if len(histories) > 1 else ()), *columns]

"""The tables of results that the window, the command line and the report all show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import nan

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import Comparison
from engine.data.column import Column
from engine.data.table import Table
from engine.descent.history import RunHistory
from engine.descent.objective import Objective
from engine.descent.run import Run
from engine.descent.setup import RunSetup
from engine.model.cross_validation import PenaltyPath
from engine.model.families.gaussian import LogNormal
from engine.model.fit import Fit
from engine.text.format import figure
from engine.text.glossary import explained
from engine.text.result_table import Cell, PValue, ResultTable, ThreeDigits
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
        explained_now = round(fit.r_squared, 12) + 0.0  # A level model has 0, not its rounding error.
        rows += [(_r_squared(exact), explained_now, exact.r_squared)] * (not analysis.series)
    with np.errstate(over="ignore", invalid="ignore"):
        predictions = fit.predict(*analysis.first_forecast_terms)
    for row, now, value in zip(analysis.forecasts.rows, predictions, analysis.forecasts.values, strict=False):
        name = analysis.series.label(row) if analysis.series else _("row {row}").format(row=row + 1)
        rows.append((name, now, value))
    return ResultTable([_("term"), explained("descent", _("descent")), explained("exact", _("exact"))], rows)


def _rmse() -> str:
    return explained("rmse", "RMSE")


def _r_squared(fit: Fit) -> str:
    return explained("r_squared", _("R²")) if fit.intercept else explained("uncentred", _("R² (uncentred)"))


def limit_headings(key: str, level: str) -> tuple[str, str]:
    return explained(key, _("{level} low").format(level=level)), explained(key, _("{level} high").format(level=level))


def _error_heading(exact: Fit) -> str:
    """Of the measure that descent lowers."""
    if exact.quadratic is None:
        return explained("deviance", _("deviance"))
    if exact.whitened:
        return explained("whitened_rmse", _("whitened RMSE"))
    return explained("rmse", _("RMSE of the log")) if isinstance(exact.family, LogNormal) else _rmse()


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
    rows += [(explained("half_life", _("steps until the rate has halved")), ThreeDigits(setup.half_life))] * (
        setup.half_life < np.inf
    )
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
            ThreeDigits(run.gap) if with_gap else "?",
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


def row_summary(analysis: Analysis, row: int, with_fit: bool = True) -> str:
    """A row's tooltip: its number and label, its values, and its fitted value and residual."""
    table = analysis.table
    labels = [
        column.text(row) for column in table.columns if column.kind == "text" and column.id not in analysis.spec.columns
    ]
    if analysis.series and not np.isnan(analysis.series.periods[row]):
        labels = [analysis.series.label(row)]
    state = "" if table.active[row] else _("held out") if table.included[row] else _("excluded")
    title = " · ".join(filter(None, [_("Row {row}").format(row=row + 1), *labels[:1], state]))
    features = [column for column in analysis.spec.feature_columns if column != analysis.target.id]
    columns = [*map(table.column, features[:6]), analysis.target]
    lines = [f"{column.name}: {text}" for column in columns if (text := column.text(row))]
    figures = {
        _("forecast") if analysis.design.to_predict[row] else _("fitted"): analysis.fitted[row],
        _("residual"): analysis.residuals[row],
    }
    return "\n".join(
        [title, *lines, *(f"{name}: {figure(value)}" for name, value in figures.items() if with_fit and value == value)]
    )


def term_notes(analysis: Analysis) -> list[str]:
    """Reference levels, centred powers and the unit of dates, which the terms' names do not show."""
    note = _("The levels of “{name}” are measured from “{level}”.")
    encoding, notes = analysis.design.encoding, []
    of_time = {source.name: source for source in encoding.inputs if source.of_time}
    for name, level in encoding.references.items():
        own = of_time.get(name)
        said = (own.label, own.label_of(own.levels.index(level))) if own else (name, level)
        notes.append(note.format(name=said[0], level=said[1]))
    return notes + [source.note for source in encoding.inputs if source.note]


def fit_table(analysis: Analysis) -> ResultTable:
    fit, inference, spec = analysis.fit, analysis.inference, analysis.spec
    rows: list[tuple[Cell, Cell]] = [(explained("rows_used", _("rows used")), fit.count)]
    rows += _least_squares_figures(analysis) if spec.family == "linear" else _deviance_figures(analysis)
    if fit.penalty != "none":
        name = _("strength λ") if fit.searched is None else _("strength λ (cross-validated)")
        if fit.searched and fit.searched.ordered_by:
            name = _("strength λ (validated in time order)")
        rows.append((explained("strength", name), fit.strength))
    else:
        rows += [(explained("aic", "AIC"), inference.aic), (explained("bic", "BIC"), inference.bic)]
    titles = {"linear": _("Fit"), "logistic": _("Fit (logistic)"), "poisson": _("Fit (Poisson)")}
    return ResultTable(("", ""), rows, _("Fit of the logarithm") if spec.log_target else titles[spec.family])


def _least_squares_figures(analysis: Analysis) -> Iterator[tuple[Cell, Cell]]:
    fit, inference, log = analysis.fit, analysis.inference, analysis.spec.log_target
    yield explained("log_rmse", _("RMSE of the logarithm")) if log else _rmse(), fit.rmse
    yield _r_squared(fit), fit.r_squared
    if fit.penalty == "none":
        test = _("robust F") if inference.estimator.robust else "F"
        yield explained("adjusted", _("adjusted R²")), fit.adjusted_r_squared
        yield explained("log_rmse" if log else "residual_se", _("residual standard error")), fit.residual_se
        yield explained("f", f"{test} ({inference.model_freedom:,}, {inference.freedom:,})"), inference.f
        yield explained("f_p", _("p of F")), PValue(inference.f_p)


def _deviance_figures(analysis: Analysis) -> Iterator[tuple[Cell, Cell]]:
    deviances, inference = analysis.deviances, analysis.inference
    if analysis.spec.family == "logistic":
        yield explained("auc", "AUC"), analysis.ranking.auc
    else:
        yield _rmse(), analysis.fit.rmse
    yield explained("deviance", _("deviance")), deviances.fitted
    yield explained("null_deviance", _("deviance without features")), deviances.null
    yield explained("deviance_explained", _("share of deviance explained")), deviances.explained
    if analysis.fit.penalty == "none":
        if analysis.spec.family == "poisson":
            yield explained("dispersion", _("dispersion")), deviances.dispersion
        test = _("robust χ²") if inference.estimator.robust else _("likelihood ratio χ²")
        yield explained("chi_squared", f"{test} ({inference.model_freedom:,})"), deviances.chi_squared
        yield explained("chi_squared_p", _("p of χ²")), PValue(deviances.p)


def anova_table(analysis: Analysis) -> ResultTable:
    model, residual, total = analysis.inference.anova
    rows: list[list[Cell]] = [
        [_("model"), *model[:4], PValue(model[4])],
        [_("residual"), *residual[:3], "", ""],
        [_("total") if analysis.fit.intercept else _("total (uncentred)"), *total[:2], "", "", ""],
    ]
    return ResultTable(
        [
            _("source"),
            explained("squares", _("sum of squares")),
            explained("freedom", _("df")),
            explained("mean_square", _("mean square")),
            explained("f", "F"),
            explained("f_p", "p"),
        ],
        rows,
        _("Analysis of variance"),
    )


def residual_test_table(analysis: Analysis) -> ResultTable:
    names = {
        "durbin_watson": _("Durbin–Watson (2 if neighbours are unrelated)"),
        "breusch_pagan": _("Breusch–Pagan (equal scatter)"),
        "jarque_bera": _("Jarque–Bera (bell shape)"),
        "hosmer_lemeshow": _("Hosmer–Lemeshow (calibration)"),
        "extra_scatter": _("Dean–Lawless z (Poisson scatter)"),
        "extra_zeros": _("z of the number of zeros"),
    }
    rows: list[list[Cell]] = [
        [explained(key, names[key]), ThreeDigits(statistic), PValue(p)]
        for key, (statistic, p) in analysis.residual_tests.items()
    ]
    title = _("Tests of the logarithm's residuals") if analysis.spec.log_target else _("Tests of the residuals")
    return ResultTable(
        [_("test"), explained("test_statistic", _("statistic")), explained("test_p", "p")],
        rows,
        _("Tests of the errors one period ahead") if analysis.series else title,
    )


def vif_table(analysis: Analysis) -> ResultTable:
    """The terms of time move together by design, and are left out."""
    encoding = analysis.design.encoding
    slopes = encoding.feature_terms
    columns = {
        _("term"): [encoding.labels[term] for term in slopes],
        explained("vif", "VIF"): map(ThreeDigits, analysis.fit.vif[slopes]),
    }
    return ResultTable.of(columns, _("Variance inflation"))


def comparison_table(comparison: Comparison) -> ResultTable:
    folds, measure = comparison.folds, comparison.measure
    validated = _("{folds}-fold {measure}") if folds else _("leave-one-out {measure}")
    validated = (_("time-order {measure}") if comparison.ordered_by else validated).format(folds=folds, measure=measure)
    header = [
        _("model"),
        _rmse() if measure == "RMSE" else explained("log_loss", measure),
        explained("adjusted", _("adj. R²")),
        explained("aic", "AIC"),
        explained("validated", validated),
    ]
    rows: list[list[Cell]] = [
        [
            ("★ " if comparison.is_best(entry) else "≠ " if entry.remark else "") + entry.name,
            *(entry.errors[0], entry.adjusted_r_squared, entry.aic, entry.errors[1]),
        ]
        for entry in comparison.entries
    ]
    if comparison.entries[0].spec.family != "linear":
        header, rows = header[:2] + header[3:], [row[:2] + row[3:] for row in rows]
    return ResultTable(header, rows, _("Models on the same {rows:,} rows").format(rows=comparison.rows))


def comparison_notes(comparison: Comparison) -> list[str]:
    notes = [f"≠ {entry.name}: {entry.remark}" for entry in comparison.entries if entry.remark]
    star = [_("★ predicts best on rows that it was not fitted to.")] * bool(comparison.best)
    if any(entry.spec.searched for entry in comparison.entries):
        star.append(
            _(
                "A searched model's terms were chosen on these same rows, so every figure here flatters it. "
                "Only the error that the search itself quotes allows for that."
            )
        )
    if len({(entry.spec.family, entry.spec.log_target) for entry in comparison.entries}) > 1:
        star.append(_("Errors are in the target's own units. A figure that cannot be compared is left blank."))
    if any(entry.spec.log_target and entry.aic == entry.aic for entry in comparison.entries):
        star.append(_("A log model's AIC is here that of the target itself, not of its logarithm."))
    return star + validation_notes(comparison.ordered_by) + notes


def validation_notes(ordered_by: str | None) -> list[str]:
    note = _("Validated in the order of “{name}”: each period in the later half is predicted from the rows before it.")
    return [note.format(name=ordered_by)] if ordered_by else []


def path_table(analysis: Analysis, path: PenaltyPath) -> ResultTable:
    rows = np.column_stack([path.strengths, path.errors, path.coefficients]).tolist()
    validated = explained("validated" if path.validated_deviance is None else "validated_deviance", path.error_name)
    return ResultTable(
        [explained("strength", "λ"), validated, *analysis.design.encoding.labels],
        rows,
        _("Coefficient path"),
    )

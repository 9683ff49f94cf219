"""The JSON keys of each section of the results."""

from __future__ import annotations

from math import isfinite, nan
from typing import Any

import numpy as np

from engine.analysis.prediction.predictions import Predictions
from engine.data.table import Table
from engine.model.cross_validation import FOLDS
from engine.model.default_model import passed_over, target_reason
from engine.model.formula.writing import formula_of
from engine.model.prediction.solving import Solutions
from engine.model.spec import ModelSpec
from engine.output.predictions import prediction_arrays
from engine.output.results import Results
from engine.text.translation import _

Record = dict[str, Any]


def data(results: Results) -> Record:
    analysis, encoding = results.analysis, results.analysis.design.encoding
    return {
        "target": analysis.target.name,
        "target_reason": target_reason(analysis.table, analysis.spec),
        "features": [analysis.table.column(column).name for column in analysis.spec.feature_columns],
        "formula": formula_of(analysis.table, analysis.spec),
        "references": encoding.references,
        "passed_over": [
            {"name": analysis.table.column(column).name, "reason": reason}
            for column, reason in sorted(why_unused(analysis.table, analysis.spec).items())
        ],
        "rows_used": results.fit.count,
        "rows_left_out": int(analysis.design.left_out.sum()),
        "rows_excluded": int((~analysis.table.included).sum()),
    }


def why_unused(table: Table, spec: ModelSpec) -> dict[int, str]:
    """A search also tries texts and dates, so their type is then no reason."""
    tried = {column.id for column in table.columns if spec.searched and column.kind != "number"}
    reasons = {column: reason for column, reason in passed_over(table, spec).items() if column not in tried}
    reasons |= dict.fromkeys(spec.barred, _("barred"))
    return {column: reason for column, reason in reasons.items() if column not in spec.columns}


def descent(results: Results) -> Record:
    run = results.run
    assert run is not None
    record = {
        "status": run.status,
        "steps": run.step,
        "alpha": run.setup.alpha,
        "alpha_limit": run.objective.alpha_limit,
        "cost": run.cost,
        "least_cost": run.objective.least_cost,
        "condition": run.objective.condition,
        "theta": run.theta.tolist(),
    }
    return {"descent": record}


def fit(results: Results) -> Record:
    analysis, fit, inference = results.analysis, results.fit, results.analysis.inference
    penalty = {"kind": fit.penalty, "strength": fit.strength}
    if fit.penalty != "none" and (analysis.fit.searched or results.with_path):
        penalty |= _validation(analysis.path.ordered_by)
    family, deviances = analysis.spec.family, analysis.deviances
    linear = dict.fromkeys(("residual_se", "adjusted_r_squared", "f", "f_p"), nan)
    if family == "linear" and not analysis.series:  # Over time, they would describe the whitened rows.
        linear = {"residual_se": fit.residual_se, "adjusted_r_squared": fit.adjusted_r_squared}
        linear |= {"f": inference.f, "f_p": inference.f_p}
    return {
        "family": family,
        "scale": "logarithm" if analysis.spec.log_target else "target",
        "rmse": nan if analysis.series else fit.rmse,
        "typical_error": (analysis.typical_error if results.at_optimum else nan)
        if analysis.spec.log_target or analysis.series
        else fit.rmse,
        "r_squared": nan if analysis.series else fit.r_squared,
        "r_squared_centred": fit.intercept or family != "linear",
        **inferred(results, **linear, aic=inference.aic, bic=inference.bic),
        "deviance": nan if family == "linear" else fit.deviance,
        "null_deviance": deviances.null,
        **inferred(results, dispersion=deviances.dispersion),
        **inferred(results, chi_squared=deviances.chi_squared, chi_squared_p=deviances.p),
        "auc": analysis.ranking.auc if family == "logistic" and results.at_optimum else nan,
        "penalty": None if fit.penalty == "none" else penalty,
    }


def anova(results: Results) -> Record:
    keys = "source", "sum_of_squares", "df", "mean_square", "f", "p"
    lines = zip(("model", "residual", "total"), results.analysis.inference.anova, strict=True)
    return {"anova": [dict(zip(keys, (source, *line), strict=True)) for source, line in lines]}


def _predicted_rows(found: Predictions) -> list[Record]:
    rows = record_rows(**prediction_arrays(found))
    for row in rows if isinstance(found.found, Solutions) else ():
        answers = (answer for answer in row["answers"] if isfinite(answer[0]))
        row["answers"] = [dict(zip(("value", "low", "high"), answer, strict=True)) for answer in answers]
    return rows


def predictions(results: Results) -> Record:
    found = results.predictions
    replicated = found if found.second else results.own_solutions
    return {
        "predictions": _predicted_rows(found),
        **({"solutions": _predicted_rows(solved)} if (solved := results.own_solutions) else {}),
        **({"replicates": _predicted_rows(replicated.by_sample)} if replicated and replicated.samples else {}),
        **_over_time(results),
        "predicted_column": found.subject.name,
        "predicted_file": found.second.name if found.second else None,
    }


def _over_time(results: Results) -> Record:
    if not (series := results.analysis.series):
        return {"time": None, "backtest": None}
    spec, test = series.spec, series.backtest
    time = {"column": series.time.name, "frequency": series.calendar.frequency}
    keys = "mae", "naive_mae", "coverage", "horizon"
    return {
        "time": time | {"step": series.calendar.step, "periods": len(series.future), "holidays": spec.holidays},
        "backtest": {key: getattr(test, key) for key in keys} if test else None,
    }


def diagnostics(results: Results) -> Record:
    influence, tests = results.analysis.diagnostics.influence, results.analysis.residual_tests
    most = np.argsort(-np.nan_to_num(influence.cooks_distances))[:10]
    record = {
        "vif": results.analysis.fit.vif.tolist(),
        "durbin_watson": tests["durbin_watson"][0],
        "durbin_watson_p": tests["durbin_watson"][1],
        **dict.fromkeys(("breusch_pagan", "jarque_bera", "hosmer_lemeshow", "extra_scatter", "extra_zeros")),
        **{name: {"statistic": value, "p": p} for name, (value, p) in tests.items() if name != "durbin_watson"},
        "most_influential": record_rows(
            row=results.analysis.design.rows[most] + 1,
            leverage=influence.leverages[most],
            standardised_residual=influence.standardised[most],
            cooks_distance=influence.cooks_distances[most],
        ),
    }
    return {"diagnostics": record}


def comparison(results: Results) -> Record:
    comparison = results.comparison
    assert comparison is not None
    entries = sorted(comparison.entries, key=lambda entry: entry is not comparison.entries[comparison.reference])
    models = [{key: value for key, value in vars(entry).items() if key != "spec"} for entry in entries]
    models = [model | {"searched": each.spec.searched} for model, each in zip(models, entries, strict=True)]
    record = {"rows": comparison.rows, "folds": comparison.folds or None, "models": models}
    return {"comparison": record | _validation(comparison.ordered_by, comparison.folds)}


def path(results: Results) -> Record:
    path = results.analysis.path
    errors = {"validated_rmse": path.validated_rmse}
    if path.validated_deviance is None:
        errors["training_rmse"] = results.analysis.path_training_errors
    else:
        errors["validated_deviance"] = path.validated_deviance
        errors["training_deviance"] = results.analysis.path_training_errors
    return {"path": record_rows(strength=path.strengths, **errors, estimates=path.coefficients)}


def inferred(results: Results, **figures: Any) -> Record:
    """Figures that hold only at the optimum, and are NaN short of it."""
    return figures if results.at_optimum else {key: nan * value for key, value in figures.items()}


def _validation(ordered_by: str | None, folds: int = FOLDS) -> Record:
    kind = "time_order" if ordered_by else "random_folds" if folds else "leave_one_out"
    return {"validation": kind, "ordered_by": ordered_by}


def record_rows(**columns: Any) -> list[Record]:
    lists = [column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]

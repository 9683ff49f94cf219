"""What `describe` and `fit` answer: as a record for programs, and as tables for people."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from math import nan
from typing import Any

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.coach import headline, shortfall
from engine.analysis.comparison import Comparison
from engine.analysis.findings import all_clear, findings
from engine.arrays import Floats
from engine.data.column import KIND_NAMES, Column, plain_texts
from engine.data.table import Table
from engine.descent.run import Run
from engine.model.cross_validation import FOLDS
from engine.model.default_model import passed_over
from engine.model.fit import Fit
from engine.output import result_tables, table_formats
from engine.problems import Problem
from engine.text.format import figure, listing
from engine.text.result_table import Cell, ResultTable, aligned, printable
from engine.text.terminal import spelled
from engine.text.translation import _

Record = dict[str, Any]


@dataclass(frozen=True)
class Description:
    table: Table
    problems: Sequence[Problem]

    def record(self) -> Record:
        columns = [_column_record(column) for column in self.table.columns]
        return {"rows": len(self.table), "columns": columns, "problems": _problem_records(self.problems)}

    def parts(self) -> Iterator[str | ResultTable]:
        rows: list[list[Cell]] = []
        for column in self.table.columns:
            record = _column_record(column)
            figures: list[Any] = [record["mean"], record["min"], record["max"]]
            if column.kind == "date" and column.count and not column.doubt:
                figures = plain_texts(np.floor(figures), "date", column.convention).to_list()
            rows.append([column.name, _(KIND_NAMES[column.kind]), column.count, record["missing"], *figures])
        yield _("Rows: {count:,}").format(count=len(self.table))
        yield ResultTable([_("column"), _("type"), _("count"), _("missing"), _("mean"), _("min"), _("max")], rows)


@dataclass(frozen=True)
class Outcome:
    analysis: Analysis
    run: Run | None
    """The descent that was asked for, ended; None for the exact answer."""
    reading_problems: Sequence[Problem] = ()
    comparison: Comparison | None = None
    with_diagnostics: bool = False
    with_path: bool = False

    @property
    def fit(self) -> Fit:
        return self.run.fit if self.run else self.analysis.fit

    @property
    def at_optimum(self) -> bool:
        """Short of it there is no inference."""
        return self.run is None or self.run.status == "converged"

    @cached_property
    def problems(self) -> list[Problem]:
        analysis = self.analysis
        last = analysis.inference.undefined if self.run is None or self.at_optimum else shortfall(self.run)
        found = (findings(analysis) or [all_clear(analysis)]) if self.with_diagnostics else []
        return [*self.reading_problems, *analysis.problems, *found, *([last] if last else [])]

    @cached_property
    def predictions(self) -> Floats:
        forecasts = self.analysis.forecasts
        if self.run is None:
            return forecasts.values
        void = forecasts.unseen | (self.run.status == "diverged")
        return np.where(void, nan, self.fit.predict_rows(self.analysis.design, forecasts.rows))

    @property
    def passed_over(self) -> dict[str, str]:
        spec, table = self.analysis.spec, self.analysis.table
        return {
            table.column(column).name: why for column, why in passed_over(table).items() if column not in spec.columns
        }

    def record(self) -> Record:
        analysis, fit, run = self.analysis, self.fit, self.run
        encoding, inference, forecasts = analysis.design.encoding, analysis.inference, analysis.forecasts
        sure, values = 1.0 if self.at_optimum else nan, self.predictions
        record = {
            "target": analysis.target.name,
            "features": [source.name for source in encoding.inputs],
            "references": encoding.references,
            "passed_over": _records(name=self.passed_over, reason=self.passed_over.values()),
            "rows_used": fit.count,
            "rows_left_out": int(analysis.design.left_out.sum()),
            "rows_excluded": int((~analysis.table.active).sum()),
            "terms": _records(
                name=encoding.names,
                estimate=fit.estimates,
                std_error=sure * inference.std_errors,
                t=sure * inference.t,
                p=sure * inference.p,
                low=sure * inference.limits[0],
                high=sure * inference.limits[1],
                standardised=fit.standardised,
            ),
            "rmse": fit.rmse,
            "residual_se": sure * fit.residual_se,
            "r_squared": fit.r_squared,
            "r_squared_centred": fit.intercept,
            "adjusted_r_squared": sure * fit.adjusted_r_squared,
            "f": sure * inference.f,
            "f_p": sure * inference.f_p,
            "aic": sure * inference.aic,
            "bic": sure * inference.bic,
            "anova": None,
            "level": analysis.spec.level,
            "penalty": None if fit.penalty == "none" else self._penalty_record(),
            "descent": run and _descent_record(run),
            "predictions": _records(
                row=forecasts.rows + 1,
                value=values,
                low=values - sure * forecasts.margins,
                high=values + sure * forecasts.margins,
                mean_low=values - sure * forecasts.mean_margins,
                mean_high=values + sure * forecasts.mean_margins,
                extrapolation=forecasts.extrapolated,
            ),
            "problems": _problem_records(self.problems),
        }
        return record | dict(self._further_records())

    def _penalty_record(self) -> Record:
        analysis = self.analysis
        record = {"kind": analysis.fit.penalty, "strength": analysis.fit.strength}
        return record | (
            _validation_record(analysis.path.ordered_by) if analysis.fit.searched or self.with_path else {}
        )

    def _further_records(self) -> Iterator[tuple[str, Any]]:
        analysis = self.analysis
        if self.at_optimum and analysis.fit.penalty == "none":
            keys = "source", "sum_of_squares", "df", "mean_square", "f", "p"
            lines = zip(("model", "residual", "total"), analysis.inference.anova, strict=True)
            yield "anova", [dict(zip(keys, (source, *line), strict=True)) for source, line in lines]
        if self.with_diagnostics:
            yield "diagnostics", _diagnostics_record(analysis)
        if self.with_path:
            path = analysis.path
            yield (
                "path",
                _records(strength=path.strengths, validated_rmse=path.validated_rmse, estimates=path.coefficients),
            )
        if comparison := self.comparison:
            models = [
                {key: value for key, value in vars(entry).items() if key != "spec"} for entry in comparison.entries
            ]
            record = {"rows": comparison.rows, "folds": comparison.folds or None, "models": models}
            yield "comparison", record | _validation_record(comparison.ordered_by, comparison.folds)

    def parts(self) -> Iterator[str | ResultTable]:
        analysis, fit, run = self.analysis, self.fit, self.run
        yield analysis.equation(fit, most=12)
        if self.passed_over:
            names = [f"{name} ({why})" for name, why in self.passed_over.items()]
            yield _("Passed over: {names}").format(names=listing(names, most=20))
        if len(aside := np.flatnonzero(~analysis.table.active)):
            yield _("Excluded rows: {rows}").format(rows=listing(aside + 1, most=20))
        yield from result_tables.term_notes(analysis)
        if run:
            yield result_tables.descent_table(analysis, fit)
            yield _("{outcome}, with α = {alpha} and cost {cost}.").format(
                outcome=headline(run), alpha=figure(run.setup.alpha, 4), cost=figure(run.cost)
            )
        if self.at_optimum:
            yield result_tables.coefficient_table(analysis)
            yield result_tables.fit_table(analysis)
            if fit.penalty == "none":
                yield result_tables.anova_table(analysis)
        if len(rows := analysis.forecasts.rows):
            short = ResultTable.of({_("row"): map(str, rows + 1), _("forecast"): self.predictions}, _("Forecasts"))
            yield result_tables.forecast_table(analysis) if self.at_optimum else short
        if self.with_diagnostics:
            yield result_tables.residual_test_table(analysis)
            yield result_tables.vif_table(analysis)
        if self.with_path:
            yield result_tables.path_table(analysis, analysis.path)
        if self.comparison:
            yield result_tables.comparison_table(self.comparison)
            yield from result_tables.comparison_notes(self.comparison)


def as_text(answer: Description | Outcome, encoding: str = "utf-8", omit: Collection[str] = ()) -> str:
    """Aligned tables, then the problems whose codes are not in `omit`. What the encoding lacks is spelled in ASCII."""
    parts = [aligned(part, encoding) if isinstance(part, ResultTable) else printable(part) for part in answer.parts()]
    parts.append(
        "\n".join(f"• {printable(problem.message)}" for problem in answer.problems if problem.code not in omit)
    )
    return "\n\n".join(spelled(part, encoding) for part in parts if part)


def as_html(answer: Description | Outcome) -> str:
    """The same as a fragment of HTML, for a notebook."""
    parts = [
        f"<h3>{escape(part.title)}</h3>{table_formats.as_html(part)}"
        if isinstance(part, ResultTable)
        else f"<p>{escape(part)}</p>"
        for part in [*answer.parts(), *(problem.message for problem in answer.problems)]
    ]
    return "\n".join(parts)


def _validation_record(ordered_by: str | None, folds: int = FOLDS) -> Record:
    kind = "time_order" if ordered_by else "random_folds" if folds else "leave_one_out"
    return {"validation": kind, "ordered_by": ordered_by}


def _descent_record(run: Run) -> Record:
    return {
        "status": run.status,
        "steps": run.step,
        "alpha": run.setup.alpha,
        "alpha_limit": run.objective.alpha_limit,
        "cost": run.cost,
        "least_cost": run.objective.least_cost,
        "condition": run.objective.condition,
        "theta": run.theta.tolist(),
    }


def _diagnostics_record(analysis: Analysis) -> Record:
    diagnostics = analysis.diagnostics
    influence = diagnostics.influence
    most = np.argsort(-np.nan_to_num(influence.cooks_distances))[:10]
    return {
        "vif": diagnostics.vif.tolist(),
        "durbin_watson": diagnostics.durbin_watson,
        "durbin_watson_p": diagnostics.durbin_watson_p,
        "breusch_pagan": dict(zip(("statistic", "p"), diagnostics.breusch_pagan, strict=True)),
        "jarque_bera": dict(zip(("statistic", "p"), diagnostics.jarque_bera, strict=True)),
        "most_influential": _records(
            row=analysis.design.rows[most] + 1,
            leverage=influence.leverages[most],
            standardised_residual=influence.standardised[most],
            cooks_distance=influence.cooks_distances[most],
        ),
    }


def _column_record(column: Column) -> Record:
    values = (
        column.values[column.present]
        if column.kind != "text" and column.count and not column.doubt
        else np.array([nan])
    )
    with np.errstate(over="ignore"):
        mean = values.mean()
    return {
        "name": column.name,
        "type": column.kind,
        "count": column.count,
        "missing": len(column) - column.count,
        "mean": mean,
        "min": values.min(),
        "max": values.max(),
    }


def _problem_records(problems: Sequence[Problem]) -> list[Record]:
    return [{"code": problem.code, "message": problem.message, "columns": problem.columns} for problem in problems]


def _records(**columns: Any) -> list[Record]:
    lists = [column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]

"""What `describe` and `fit` answer: as a record for programs, and as sheets for people."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any

import numpy as np

from engine.analysis import Analysis
from engine.arrays import Floats, Ints
from engine.data.column import Column, plain_texts
from engine.data.table import Table
from engine.descent.coach import headline, shortfall
from engine.descent.run import Run
from engine.language import _
from engine.model.choice import passed_over
from engine.model.fit import Fit
from engine.problems import Problem
from engine.sheet import Cell, Sheet
from engine.wording import figure, listing

Record = dict[str, Any]


@dataclass(frozen=True)
class Description:
    table: Table
    problems: Sequence[Problem]

    def record(self) -> Record:
        columns = [_column_record(column) for column in self.table.columns]
        return {"rows": len(self.table), "columns": columns, "problems": _problem_records(self.problems)}

    def parts(self) -> Iterator[str | Sheet]:
        kinds = {"number": _("number"), "date": _("date"), "text": _("text")}
        rows: list[list[Cell]] = []
        for column in self.table.columns:
            record = _column_record(column)
            figures: list[Any] = [record["mean"], record["min"], record["max"]]
            if column.kind == "date" and column.count:
                figures = plain_texts(np.floor(figures), "date", column.convention).to_list()
            rows.append([column.name, kinds[column.kind], column.count, record["missing"], *figures])
        yield _("Rows: {count:,}").format(count=len(self.table))
        yield Sheet([_("column"), _("type"), _("count"), _("missing"), _("mean"), _("min"), _("max")], rows)


@dataclass(frozen=True)
class Outcome:
    analysis: Analysis
    run: Run | None
    """The descent that was asked for, ended; None for the exact answer."""
    reading_problems: Sequence[Problem] = ()

    @property
    def fit(self) -> Fit:
        return self.run.fit if self.run else self.analysis.fit

    @cached_property
    def problems(self) -> list[Problem]:
        short = self.run and shortfall(self.run)
        return [*self.reading_problems, *self.analysis.problems, *([short] if short else [])]

    @cached_property
    def predictions(self) -> tuple[Ints, Floats]:
        rows = np.flatnonzero(self.analysis.design.to_predict)
        diverged = self.run and self.run.status == "diverged"
        return rows, np.full(len(rows), nan) if diverged else self.analysis.design.predict(self.fit.coefficients, rows)

    @property
    def passed_over(self) -> dict[str, str]:
        spec, table = self.analysis.spec, self.analysis.table
        used = {spec.target, spec.weights, *(feature.column for feature in spec.features)}
        return {table.column(column).name: why for column, why in passed_over(table).items() if column not in used}

    def record(self) -> Record:
        analysis, fit, run = self.analysis, self.fit, self.run
        encoding = analysis.design.encoding
        rows, values = self.predictions
        return {
            "target": analysis.target.name,
            "features": [source.name for source in encoding.inputs],
            "passed_over": [{"name": name, "reason": why} for name, why in self.passed_over.items()],
            "rows_used": fit.summary.count,
            "rows_left_out": int(analysis.design.left_out.sum()),
            "terms": _records(name=encoding.names, estimate=fit.estimates),
            "rmse": fit.rmse,
            "r_squared": fit.r_squared,
            "descent": run
            and {
                "status": run.status,
                "steps": run.step,
                "alpha": run.course.alpha,
                "alpha_limit": run.objective.alpha_limit,
                "cost": run.cost,
            },
            "predictions": _records(row=rows + 1, value=values),
            "problems": _problem_records(self.problems),
        }

    def parts(self) -> Iterator[str | Sheet]:
        analysis, fit, run = self.analysis, self.fit, self.run
        yield analysis.equation(fit, most=12)
        if self.passed_over:
            names = [f"{name} ({why})" for name, why in self.passed_over.items()]
            yield _("Passed over: {names}").format(names=listing(names, most=20))
        columns: dict[str, Any] = {_("term"): analysis.design.encoding.labels}
        if run:
            columns[_("descent")] = fit.estimates
        columns[_("exact") if run else _("estimate")] = analysis.estimates
        yield Sheet(list(columns), list(zip(*columns.values(), strict=True)))
        figures: list[list[Cell]] = [[_("rows used"), fit.summary.count], ["RMSE", fit.rmse], ["R²", fit.r_squared]]
        yield Sheet(["", ""], figures)
        if run:
            yield _("{outcome}, with α = {alpha} (stable under {limit}) and cost {cost}.").format(
                outcome=headline(run),
                alpha=figure(run.course.alpha, 4),
                limit=figure(run.objective.alpha_limit, 4),
                cost=figure(run.cost),
            )
        rows, values = self.predictions
        if len(rows):
            yield Sheet([_("row"), _("prediction")], list(zip((rows + 1).tolist(), values, strict=True)))


def _column_record(column: Column) -> Record:
    values = column.values[column.present] if column.kind != "text" and column.count else np.array([nan])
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

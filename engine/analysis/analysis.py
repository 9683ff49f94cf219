"""From a project to its results: the one path that window and command line share."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.data.column import Column
from engine.data.roles import RESULT_SUFFIX
from engine.data.table import Table
from engine.descent.objective import Objective, build_objective
from engine.descent.settings import Scaling
from engine.model.cross_validation import PenaltyPath, penalised_fit, penalty_path
from engine.model.default_model import choose_model, complete_choice
from engine.model.design import Design, build_design
from engine.model.diagnostics import Diagnostics
from engine.model.fit import Fit, least_squares_fit
from engine.model.forecasts import NO_FORECASTS, Forecasts, forecast, forecast_problems
from engine.model.inference import Inference, infer
from engine.model.influence import Influence
from engine.model.least_squares.summary import summarise
from engine.model.omissions import rows_left_out, terms_dropped
from engine.model.spec import ModelSpec
from engine.problems import Problem, Refusal
from engine.text.format import equation
from engine.text.translation import _


@dataclass(frozen=True, eq=False)
class Analysis:
    table: Table
    spec: ModelSpec
    design: Design
    fit: Fit
    """The exact answer."""
    searched: PenaltyPath | None = None
    """The path along which the penalty's strength was chosen, if it was."""

    @property
    def target(self) -> Column:
        assert self.spec.target is not None
        return self.table.column(self.spec.target)

    @property
    def estimates(self) -> Floats:
        return self.fit.estimates

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        omissions = *rows_left_out(self.table, self.spec, self.design), *terms_dropped(self.design, self.fit)
        return (*omissions, *forecast_problems(self.design, self.forecasts))

    @cached_property
    def inference(self) -> Inference:
        return infer(self.design, self.fit, self.spec)

    @property
    def std_errors(self) -> Floats:
        return self.inference.std_errors

    @cached_property
    def forecasts(self) -> Forecasts:
        if not self.design.to_predict.any():  # Then there is no need to wait for the inference.
            return NO_FORECASTS
        return forecast(self.design, self.inference)

    @cached_property
    def first_forecast_terms(self) -> Floats:
        """The terms of the few forecasts that are shown anew at each step of descent, a column for each."""
        return self.design.matrix(self.design.block(self.forecasts.rows[:3]))

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return Diagnostics(self.design, Influence.of(self.design, self.fit))

    @cached_property
    def path(self) -> PenaltyPath:
        return self.searched or penalty_path(self.design, self.fit.summary, self.spec)

    @cached_property
    def intervals(self) -> dict[str, Floats]:
        """Columns for the table, blank but for the forecasts. Empty if no forecast has an interval."""
        if np.isnan(self.forecasts.mean_margins).all():
            return {}
        forecasts, columns = self.forecasts, {}
        own, mean = forecasts.margins, forecasts.mean_margins
        for name, offsets in {"low": -own, "high": own, "mean low": -mean, "mean high": mean}.items():
            columns[name] = np.full(len(self.table), np.nan)
            columns[name][forecasts.rows] = forecasts.values + offsets
        return columns

    @cached_property
    def fitted(self) -> Floats:
        """The exact fit's value for each row of the table; NaN where a feature is missing or the row is empty."""
        design = self.design
        fitted = design.predict(self.fit.coefficients, np.arange(len(self.table)))
        fitted[~(design.used | design.to_predict | design.left_out | ~self.table.active)] = np.nan
        return fitted

    @cached_property
    def residuals(self) -> Floats:
        """Actual minus fitted."""
        return self.design.target - self.fitted

    def with_results(self) -> list[Column]:
        """The table's columns and the results, under names that keep them out of a later default model."""
        results = {"fitted": self.fitted, "residual": self.residuals} | self.intervals
        if not self.table.active.all():
            results["excluded"] = np.where(self.table.active, 0.0, 1.0)
        added = [
            Column(
                -1,
                _(name) + RESULT_SUFFIX,
                values,
                kind="number" if name in ("residual", "excluded") else self.target.kind,
            )
            for name, values in results.items()
        ]
        return [column for column in self.table.columns if column.role != "result"] + added

    def objective(self, scaling: Scaling) -> Objective:
        if scaling not in self._objectives:
            self._objectives[scaling] = build_objective(self.design, self.fit, scaling)
        return self._objectives[scaling]

    @cached_property
    def _objectives(self) -> dict[Scaling, Objective]:
        return {}

    def carry_over(self, old: Analysis, fit: Fit) -> Floats:
        """Another model's coefficients for the terms that it shares with this one, and 0 for the rest."""
        known = dict(zip(old.design.encoding.keys, fit.coefficients, strict=True))
        return np.array([known.get(key, 0.0) for key in self.design.encoding.keys])

    def fit_at(self, coefficients: Floats) -> Fit:
        return replace(self.fit, coefficients=coefficients)

    def equation(self, fit: Fit, most: int | None = None) -> str:
        """With enough digits to give the predictions back, even where large terms cancel."""
        summary = self.fit.summary
        bulk = np.abs(self.fit.coefficients) @ np.hypot(summary.means, summary.spreads)
        digits = int(min(15, np.log10(max(bulk / (summary.target_spread or np.inf), 10)) + 4))
        return equation(self.target.name, self.design.encoding.names, fit.estimates, fit.intercept, most, digits)


def analyse(table: Table, spec: ModelSpec | None = None) -> Analysis:
    spec = spec or complete_choice(table, choose_model(table))
    design = build_design(table, spec)
    summary = summarise(design)
    if not len(summary.kept):
        raise Refusal(
            "no_terms", _("Every feature is 0 in every row, so there is nothing to fit without an intercept.")
        )
    if spec.penalty == "none" or spec.strength == 0:
        return Analysis(table, spec, design, least_squares_fit(summary, spec.intercept))
    if spec.strength:
        return Analysis(table, spec, design, penalised_fit(summary, spec, spec.strength))
    path = penalty_path(design, summary, spec)
    return Analysis(table, spec, design, penalised_fit(summary, spec, path.best), path)


def same_cost(old: Analysis, new: Analysis) -> bool:
    """Whether descent could not tell the two apart."""
    before, after = old.fit.summary, new.fit.summary
    return (
        old.design.encoding.keys == new.design.encoding.keys
        and (old.fit.penalty, old.fit.strength) == (new.fit.penalty, new.fit.strength)
        and (before.count, before.residual_squares) == (after.count, after.residual_squares)
        and np.array_equal(before.projection, after.projection)
        and np.array_equal(before.factor, after.factor)
    )

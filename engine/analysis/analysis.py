"""From a project to its results: the one path that window and command line share."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from typing import TYPE_CHECKING

import numpy as np

from engine.analysis.blank_amounts import blank_amounts
from engine.analysis.effects import Effect, effects
from engine.analysis.importance import importances
from engine.analysis.level_problems import level_problems
from engine.analysis.relation_problem import relation_problem
from engine.analysis.validation.costs import training_errors
from engine.analysis.validation.held_out import HeldOutRows, refusal_over_time
from engine.analysis.validation.learning_curve import LearningCurve, learning_curve
from engine.arrays import Floats, Ints
from engine.data.column import Column, Kind, as_texts
from engine.data.computed_columns import tied_by_formulas
from engine.data.table import Table
from engine.descent.objective import Objective
from engine.descent.objectives import build_objective
from engine.descent.settings import Scaling
from engine.model.assessment.deviance import Deviances
from engine.model.assessment.part_tests import PartTest, part_tests
from engine.model.assessment.ranking import Ranking, is_yes
from engine.model.cross_validation import PenaltyPath
from engine.model.default_model import choose_model, complete_choice, regular_dates
from engine.model.design import Design, build_design
from engine.model.diagnostics import Diagnostics
from engine.model.distributions import normal_below
from engine.model.editing import guessed_target
from engine.model.families import family_of
from engine.model.fit import Fit
from engine.model.inference import Inference, infer
from engine.model.influence import Influence
from engine.model.omissions import are_samples, rows_left_out, rows_to_solve, terms_dropped
from engine.model.prediction.forecasts import NO_FORECASTS, Forecasts, forecast
from engine.model.prediction.marks import forecast_marks, mark_problems
from engine.model.prediction.solving import Solutions, solve_at
from engine.model.spec import ModelSpec
from engine.model.target import outcomes
from engine.problems import Problem
from engine.text.format import equation
from engine.text.translation import _

if TYPE_CHECKING:
    from engine.model.series.series import Series


@dataclass(frozen=True, eq=False)
class Analysis:
    table: Table
    spec: ModelSpec
    design: Design
    fit: Fit
    """The exact answer."""
    series: Series | None = None
    """For a model over time. `table` then ends with any periods to forecast that the user's lacks."""

    def is_of(self, spec: ModelSpec) -> bool:
        """Whether this is that model's analysis, where a model over time may have chosen `log_target` itself."""
        settled = spec.time is not None and spec.auto_log
        return self.spec == (replace(spec, log_target=self.spec.log_target) if settled else spec)

    @property
    def solved_design(self) -> Design:
        """The rows as least squares saw them: for a model over time, whitened."""
        return self.fit.whitened or self.design

    @cached_property
    def regular_dates(self) -> Column | None:
        """The column with which an ordinary model could become one over time."""
        return None if self.series else regular_dates(self.table, self.spec)

    @cached_property
    def guessed_target(self) -> Problem | None:
        return guessed_target(self.table, self.spec)

    @property
    def target(self) -> Column:
        assert self.spec.target is not None
        return self.table.column(self.spec.target)

    @property
    def outcome(self) -> str:
        """For yes or no, what the probabilities are of."""
        return f"{self.target.name} = {outcomes(self.table, self.spec)[1]}"

    @property
    def predicted_kind(self) -> Kind:
        return self.target.kind if self.spec.family == "linear" and not self.spec.log_target else "number"

    @property
    def left_side(self) -> str:
        """Of the equation: what the terms add up to."""
        name, exposure = self.target.name, self.table.find(self.spec.exposure)
        if self.spec.family == "logistic":
            return f"logit(P({self.outcome}))"
        if exposure:
            return f"log({name} / {exposure.name})"
        return f"log({name})" if self.spec.multiplicative else name

    @cached_property
    def typical_error(self) -> float:
        """The RMSE in the target's own units, which for a log target or whitened rows `fit.rmse` is not."""
        if not (self.spec.log_target or self.series):
            return self.fit.rmse
        misses = self.residuals[self.design.rows]
        size = float(np.abs(misses).max()) or 1.0
        return size * sqrt(np.average((misses / size) ** 2, weights=self.design.weights_at(self.design.rows)))

    def error_near(self, forecast: float) -> float:
        """Roughly how far a row with this forecast strays from it, which settles the digits worth showing."""
        if self.spec.family == "linear":
            return self.fit.rmse * (forecast if self.spec.log_target else 1)
        return min(forecast, sqrt(abs(forecast)) if self.spec.family == "poisson" else 1 - forecast)

    @property
    def estimates(self) -> Floats:
        return self.fit.estimates

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        amounts = [*blank_amounts(self.series)] if self.series else []
        left_out = () if amounts else rows_left_out(self.table, self.spec, self.design, self.samples)
        omissions = *left_out, *terms_dropped(self.design, self.fit)
        relation = relation_problem(self.target.name, self.spec, self.design)
        levels = level_problems(self.table, self.spec)
        marks, rows = forecast_marks(self.design, self.fit, self.forecasts), self.forecasts.rows
        name_row = self.series.label if self.series else lambda row: row + 1
        return (
            *amounts,
            *(self.series.problems if self.series else ()),
            *relation,
            *levels,
            *omissions,
            *mark_problems(marks, lambda places: [*map(name_row, rows[places])], self.table, self.spec),
        )

    @cached_property
    def importances(self) -> dict[int, float]:
        explained = None if self.spec.family == "linear" else self.deviances.explained
        return importances(self.fit, self.design.encoding, explained)

    @cached_property
    def effects(self) -> list[Effect]:
        return effects(self.inference, self.importances)

    @cached_property
    def inference(self) -> Inference:
        return infer(self.table, self.design, self.fit, self.spec)

    @property
    def std_errors(self) -> Floats:
        return self.inference.std_errors

    @cached_property
    def forecasts(self) -> Forecasts:
        if not self.design.to_predict.any():  # Then there is no need to wait for the inference.
            return NO_FORECASTS
        return self.series.forecasts() if self.series else forecast(self.design, self.inference)

    @cached_property
    def first_forecast_terms(self) -> tuple[Floats, Floats | float]:
        """The terms and offsets of the few forecasts that are shown anew at each step of descent."""
        block = self.design.block(self.forecasts.rows[:3])
        if self.series:  # The errors' forecast and the shrinking are held at those of the exact fit.
            return self.design.matrix(block), self.series.remainder(self.fit.free, self.forecasts.rows[:3])
        return self.design.matrix(block), self.design.encoding.offset(block.inputs)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return Diagnostics(self.solved_design, Influence.of(self.solved_design, self.fit))

    @cached_property
    def residual_tests(self) -> dict[str, tuple[float, float]]:
        """Those that apply to the family, each with its statistic and p."""
        found = self.diagnostics
        if self.series:
            found = Diagnostics(by_date := self.series.whitened_by_date, Influence.of(by_date, self.fit))
        tests = {"durbin_watson": (found.durbin_watson, found.durbin_watson_p)}
        if self.series:  # The lower weight of odd periods would distort the other tests.
            return tests
        if self.spec.family == "linear":
            return tests | {"breusch_pagan": found.breusch_pagan, "jarque_bera": found.jarque_bera}
        if self.spec.family == "logistic":
            return tests | {"hosmer_lemeshow": self.ranking.calibration().hosmer_lemeshow()}
        scores = {"extra_scatter": found.counts.scatter_z, "extra_zeros": found.counts.zeros_z}
        return tests | {name: (z, normal_below(-z)) for name, z in scores.items()}

    @cached_property
    def tests(self) -> list[PartTest]:
        return part_tests(self.inference)

    @cached_property
    def deviances(self) -> Deviances:
        return Deviances.of(self.inference)

    @cached_property
    def ranking(self) -> Ranking:
        """Only for yes or no."""
        return Ranking.of(self.design, self.fit)

    @cached_property
    def path(self) -> PenaltyPath:
        return self.fit.searched or self.fit.penalty_path(self.design, self.spec)

    @cached_property
    def path_training_errors(self) -> Floats:
        """For each strength, in the measure of `path.errors`."""
        return training_errors(self.fit, self.design, self.path.coefficients)

    @property
    def sole_feature(self) -> Column | None:
        """Of a linear model that reads just one number from each row, as a calibration does."""
        inputs = self.design.encoding.inputs
        if self.spec.family != "linear" or self.series or len(inputs) != 1 or inputs[0].levels or inputs[0].lag:
            return None
        return self.table.column(inputs[0].column)

    @cached_property
    def to_solve(self) -> Ints:
        """The rows that have a target and lack the sole feature, unless a formula ties the two."""
        feature = self.sole_feature
        if feature is None or feature.name in tied_by_formulas(self.table, self.target.name):
            return np.empty(0, np.int64)
        return rows_to_solve(self.design, feature)

    @cached_property
    def samples(self) -> Ints:
        """`to_solve` in a calibration. Elsewhere none: those rows are gaps, and are solved only for whoever asks."""
        return self.to_solve if are_samples(self.to_solve, self.design, self.fit) else self.to_solve[:0]

    @cached_property
    def solutions(self) -> Solutions:
        """For each of `samples`, if there are any."""
        rows, design = self.samples, self.design
        return solve_at(self.inference, [np.zeros(len(rows))], 0, design.observed[rows], design.weights_at(rows))

    @cached_property
    def solved(self) -> dict[str, Floats]:
        """Columns for the table, blank but for the samples. Empty if there are none."""
        if not len(self.samples):
            return {}
        columns = np.full((3, len(self.table)), np.nan)
        columns[:, self.samples] = self.solutions.values, self.solutions.low, self.solutions.high
        return dict(zip(("solved", "solved low", "solved high"), columns, strict=True))

    @cached_property
    def learning_curve(self) -> LearningCurve:
        return learning_curve(self.design, self.fit, self.spec)

    @cached_property
    def held_out(self) -> HeldOutRows | None:
        return HeldOutRows.of(self.table, self.design, self.fit)

    @cached_property
    def intervals(self) -> dict[str, Floats]:
        """Columns for the table, blank but for the forecasts. Empty if no forecast has an interval."""
        if np.isnan(self.forecasts.mean_low).all():
            return {}
        columns = {}
        for name, limits in self.forecasts.limits.items():
            if name.startswith("mean") or self.spec.family != "logistic":
                columns[name.replace("_", " ")] = column = np.full(len(self.table), np.nan)
                column[self.forecasts.rows] = limits
        return columns

    @cached_property
    def fitted(self) -> Floats:
        """The exact fit's value for each row of the table; NaN where a feature is missing or the row is empty."""
        if self.series:
            return self.series.fitted
        design = self.design
        fitted = self.fit.predict_rows(design, np.arange(len(self.table)))
        fitted[~(design.used | design.to_predict | design.left_out | ~self.table.active)] = np.nan
        return fitted

    @cached_property
    def residuals(self) -> Floats:
        """Actual minus fitted."""
        return self.design.observed - self.fitted

    def predicted_outcomes(self, probabilities: Floats, threshold: float) -> Column:
        """For yes or no: each in the target's own words, and blank where there is no probability."""
        words = Column(-1, _("predicted"), np.full(3, np.nan), as_texts([*outcomes(self.table, self.spec), ""]), "text")
        return words.take(np.where(np.isnan(probabilities), 2, is_yes(probabilities, threshold)))

    def objective(self, scaling: Scaling) -> Objective:
        if scaling not in self._objectives:
            self._objectives[scaling] = build_objective(self.solved_design, self.fit, scaling)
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

    @property
    def leading_terms(self) -> list[int]:
        """Over time, the intercept and the user's terms. They are shown first, as the seasons have many."""
        return [0, *self.design.encoding.feature_terms] if self.series else []

    def equation(self, fit: Fit, most: int | None = None) -> str:
        """With enough digits to give the predictions back, even where large terms cancel."""
        moments = self.fit.moments
        bulk = float(np.abs(self.fit.coefficients) @ moments.sizes)
        spread = moments.target_spread if self.spec.family == "linear" else 1.0
        digits = int(min(15, np.log10(max(bulk / (spread or np.inf), 10)) + 4))
        labels, estimates = self.design.encoding.labels, fit.estimates
        if first := self.leading_terms:
            order = [*dict.fromkeys([*first, *range(len(labels))])]
            labels, estimates = [labels[term] for term in order], estimates[order]
        return equation(self.left_side, labels, estimates, fit.intercept, most, digits)


def analyse(table: Table, spec: ModelSpec | None = None) -> Analysis:
    spec = spec or complete_choice(table, choose_model(table))
    if spec.time is not None:
        if table.set_aside is not None:
            raise refusal_over_time()
        from engine.model.series.series import Series  # noqa: PLC0415 - 20 ms of the launch

        series = Series.of(table, spec)
        return Analysis(series.table, series.spec, series.design, series.fit, series)
    design = build_design(table, spec)
    return Analysis(table, spec, design, family_of(spec).fit(design, spec))


def same_cost(old: Analysis, new: Analysis) -> bool:
    """Whether descent could not tell the two apart."""
    before, after = old.fit.quadratic, new.fit.quadratic
    if before is None and after is None:
        # A change to any fitted row shows in the last digits of these.
        alike = np.array_equal(old.fit.coefficients, new.fit.coefficients) and old.fit.deviance == new.fit.deviance
    else:
        alike = bool(before and after and before.equals(after))
    return (
        old.design.encoding.keys == new.design.encoding.keys
        and (old.fit.count, old.fit.penalty, old.fit.strength) == (new.fit.count, new.fit.penalty, new.fit.strength)
        and alike
    )

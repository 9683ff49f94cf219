"""A fitted model and what was asked about it: what every section of the results is made from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan
from typing import Literal

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import Comparison
from engine.analysis.prediction.predictions import Predictions, own_predictions, own_solutions, second_predictions
from engine.analysis.prediction.replicates import with_sample_means
from engine.analysis.prediction.still_no import likeliest
from engine.analysis.sampling.samples import Bootstrap, NewSamples
from engine.analysis.suggestion.offer import Offer
from engine.descent.run import Run
from engine.model.assessment.ranking import THRESHOLD
from engine.model.fit import Fit
from engine.model.inference import Inference
from engine.model.sampling.generator import Generator
from engine.output.paper.table import PaperTable
from engine.problems import Problem, Refusal
from engine.project.second_file import SecondFile
from engine.text.format import in_sequence
from engine.text.translation import _


@dataclass(frozen=True)
class Results:
    analysis: Analysis
    run: Run | None = None
    """The ended descent whose estimates are given; None for the exact answer."""
    reading_problems: Sequence[Problem] = ()
    comparison: Comparison | None = None
    with_diagnostics: bool = False
    with_path: bool = False
    with_mean_limits: bool = True
    layout: Literal["wide", "narrow", "paged"] = "wide"
    """The room for tables: a terminal or notebook, a side panel, or printed pages. The JSON does not depend on it."""
    second: SecondFile | None = None
    solve: int | None = field(default=None, kw_only=True)
    """The feature to solve the table's own rows for, in place of forecasting."""
    paper: PaperTable | None = field(default=None, kw_only=True)
    with_learning_curve: bool = field(default=False, kw_only=True)
    features_named: bool = field(default=False, kw_only=True)
    """Whether the request named them, so that the other columns need no mention."""
    threshold: float = THRESHOLD
    offer: Offer | None = None
    """The search that found the model."""
    generator: Generator | None = field(default=None, kw_only=True)
    bootstrap: int = field(default=0, kw_only=True)

    @property
    def fit(self) -> Fit:
        return self.run.fit if self.run else self.analysis.fit

    @property
    def at_optimum(self) -> bool:
        """Short of it there is no inference."""
        return self.run is None or self.run.status == "converged"

    @property
    def most_forecasts(self) -> int:
        return {"wide": 100, "narrow": 1000, "paged": 500}[self.layout]

    def shortened_note(self, shown: int, count: int) -> str:
        note = _("The first {shown:,} of {count:,} rows.").format(shown=shown, count=count)
        how = {"wide": _("To save them all, add --output FILE."), "narrow": _("Save Forecasts writes them all.")}
        return in_sequence([note, how[self.layout]]) if self.layout in how else note

    @property
    def lists_still_no(self) -> bool:
        """For yes or no with nothing to forecast, the rows that are no take the forecasts' place."""
        asked = self.second or self.analysis.design.to_predict.any()
        return self.analysis.spec.family == "logistic" and self.at_optimum and not (asked or self.own_solutions)

    @cached_property
    def own_predictions(self) -> Predictions:
        """For the rows with a blank target."""
        found = own_predictions(self.analysis, self._inference if len(self.analysis.forecasts.rows) else None)
        return replace(found, threshold=self.threshold)

    @cached_property
    def own_solutions(self) -> Predictions | None:
        """For the rows that have a target and lack the feature `solve`, or else the sole feature."""
        analysis = self.analysis
        feature = analysis.table.find(self.solve) or (analysis.sole_feature if len(analysis.to_solve) else None)
        try:
            return self._with_means(own_solutions(analysis, feature, self._inference)) if feature else None
        except Refusal:
            if self.solve is not None:
                raise
            return None

    @property
    def solved_samples(self) -> Predictions | None:
        """The same, unless the rows are mere gaps in the data that nobody asked about."""
        return self.own_solutions if self.solve is not None or len(self.analysis.samples) else None

    @cached_property
    def second_predictions(self) -> Predictions | Problem | None:
        """For the second file, or else why there are none."""
        if self.second is None:
            return None
        try:
            found = second_predictions(self.analysis, self.second, self._inference)
        except Refusal as refusal:
            return refusal.problem
        return replace(self._with_means(found), threshold=self.threshold)

    def _with_means(self, found: Predictions) -> Predictions:
        return with_sample_means(found, self._inference or self.analysis.inference)

    @cached_property
    def resamples(self) -> Bootstrap | Problem | None:
        try:
            return Bootstrap.of(self.analysis, self.bootstrap) if self.bootstrap else None
        except Refusal as refusal:
            return replace(refusal.problem, severity="note")

    @cached_property
    def new_samples(self) -> NewSamples | Problem | None:
        generator, held_out = self.generator, tuple(self.analysis.table.held_out.nonzero()[0].tolist())
        try:
            return (
                NewSamples.of(generator, self.analysis.spec, None, held_out)
                if generator and generator.samples
                else None
            )
        except Refusal as refusal:
            return replace(refusal.problem, severity="note")

    @property
    def predictions(self) -> Predictions:
        """The second file's, if it has any, or else the solutions if those were asked for."""
        if self.solve is not None and self.own_solutions:
            return self.own_solutions
        return found if isinstance(found := self.second_predictions, Predictions) else self.own_predictions

    def requested_predictions(self) -> Predictions:
        """The same or, with nothing to forecast, the solutions or the rows still no. A bad second file is refused."""
        if self.lists_still_no:
            return likeliest(self.analysis, self.threshold)
        if isinstance(problem := self.second_predictions, Problem):
            raise Refusal.of(problem)
        return self.predictions if len(self.predictions.rows) else self.own_solutions or self.predictions

    @cached_property
    def _inference(self) -> Inference | None:
        """With descent's coefficients, if there was one. Short of the optimum they have no limits."""
        if self.run is None:
            return None
        exact = self.analysis.inference
        fit = self.analysis.fit_at(nan * exact.fit.coefficients) if self.run.status == "diverged" else self.fit
        if self.at_optimum:
            return replace(exact, fit=fit)
        return replace(exact, fit=fit, covariance=exact.covariance * nan, posterior=None)

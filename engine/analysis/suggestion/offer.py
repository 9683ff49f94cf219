"""A search's result beside the user's model: whether it is worth offering, and how it is taken."""

from __future__ import annotations

from dataclasses import dataclass, replace

from engine.analysis.suggestion.result import HeldOut, Step, Suggestion
from engine.data.table import Table
from engine.model.shaping import with_features
from engine.model.spec import Feature, ModelSpec
from engine.problems import Refusal
from engine.text.translation import _

_CLEARLY_BETTER = 0.95
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Offer:
    table: Table
    asked: ModelSpec
    """The model that the search was given."""
    suggestion: Suggestion
    stopped: bool = False
    """Whether the search was cancelled, and this is the best that it had found."""

    def applies_to(self, table: Table, spec: ModelSpec) -> bool:
        """Whether a search from this table and model would find the same."""
        return table is self.table and _question(spec) == _question(self.asked)

    def step_of(self, spec: ModelSpec) -> Step | None:
        return next((step for step in reversed(self.suggestion.steps) if taking(step, spec) == spec), None)

    def knows(self, spec: ModelSpec) -> bool:
        """Whether the search has validated this model."""
        return bool(self.step_of(spec)) or _with_errors_of(spec, self.asked) == spec

    def errors_of(self, spec: ModelSpec) -> HeldOut:
        """On new rows; NaN if they are not known."""
        if step := self.step_of(spec):
            return step.error
        return self.suggestion.before if self.knows(spec) else HeldOut()

    def error_of(self, spec: ModelSpec) -> float:
        return self.errors_of(spec).figure

    def improves_on(self, spec: ModelSpec | None) -> bool:
        """None stands for a model that is refused. Any model improves on one that disobeys the user."""
        found = self.suggestion
        if not found.found or spec is None:
            return found.found
        used, now = set(spec.feature_columns), self.error_of(spec)
        if used & set(spec.barred) or set(spec.insisted) - used:
            return True
        return now > _ROUNDING * found.steps[0].error.figure and found.error.figure < _CLEARLY_BETTER * now


def check_searchable(spec: ModelSpec) -> None:
    if spec.time is not None:
        raise Refusal("over_time", _("A forecast over time chooses its own terms, so no model is suggested for it."))


def taking(step: Step, spec: ModelSpec) -> ModelSpec:
    """The step's model in place of this one, whose choices for the standard errors stay."""
    return replace(_with_errors_of(spec, step.spec), searched=bool(step.size))


def gaining(table: Table, spec: ModelSpec, feature: Feature) -> ModelSpec:
    """With the feature as its gain was reckoned: if it has blanks, they are filled."""
    assert spec.target is not None
    has_blanks = (table.column(spec.target).present & ~table.column(feature.column).present).any()
    return replace(with_features(table, spec, [feature]), missing="fill" if has_blanks else spec.missing)


def _with_errors_of(source: ModelSpec, spec: ModelSpec) -> ModelSpec:
    return replace(spec, errors=source.errors, lags=source.lags, level=source.level)


def _question(spec: ModelSpec) -> tuple[object, ...]:
    target = spec.target, spec.target_reference
    return target, spec.family, spec.weights, spec.exposure, spec.cluster, spec.time, spec.insisted, spec.barred

"""All that the window's views show of the model and its descent, as one value."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from engine.analysis.analysis import Analysis, same_cost
from engine.analysis.preparation import Prepared, is_ready
from engine.arrays import Floats
from engine.descent.timeline import Timeline
from engine.model.spec import ModelSpec
from engine.problems import Problem
from engine.text.result_table import ResultTable
from engine.text.translation import _


@dataclass(frozen=True, eq=False)
class Snapshot:
    analysis: Analysis | None = None
    """The last one to be finished. It stays on show while an edit is being fitted."""
    timeline: Timeline = field(default_factory=Timeline)
    """Always of `analysis`."""
    outdated: bool = False
    """Whether the table or the model has changed since `analysis`."""
    refusal: Problem | None = None
    """Why the present table and model have no analysis."""
    early_coefficients: ResultTable | None = None
    """While a large table's edit is being fitted, the new coefficients as soon as they are known."""
    prepared: Prepared = frozenset()
    paused: bool = False
    speed: float | None = None
    """Steps a second, or None to start slowly and speed up."""

    @property
    def current(self) -> Analysis | None:
        """`analysis`, for a view that must match the document's rows and columns."""
        return None if self.outdated else self.analysis

    @property
    def running(self) -> bool:
        return not (self.paused or self.timeline.ended)

    def after_edit(self) -> Snapshot:
        return replace(self, outdated=True, refusal=None, early_coefficients=None)

    def refused(self, problem: Problem) -> Snapshot:
        return Snapshot(None, self.timeline.from_zero(), refusal=problem, paused=self.paused, speed=self.speed)

    def with_analysis(self, new: Analysis, prepared: Prepared) -> Snapshot:
        return Snapshot(new, self._timeline_for(new, prepared), prepared=prepared, paused=self.paused, speed=self.speed)

    def _timeline_for(self, new: Analysis, prepared: Prepared) -> Timeline:
        """Descent goes on where its cost is the same, and else starts from the coefficients that it had reached."""
        old, timeline, run = self.analysis, self.timeline, self.timeline.run
        if not (old and run) or _scale_of(old.spec) != _scale_of(new.spec):
            return timeline.from_zero()
        histories = (*timeline.histories, *timeline.branches)
        if same_cost(old, new) and all(is_ready(new, history.run.setup.settings, prepared) for history in histories):
            for history in histories:  # As after a renaming, or a new row to forecast.
                history.move_to(new.objective(history.run.setup.settings.scaling))
            return timeline
        if run.status == "diverged" or timeline.entrants:
            return timeline.from_zero()
        cause = _("data changed") if old.spec == new.spec else _("model changed")
        return timeline.from_coefficients(new.carry_over(old, run.fit), cause)


def first_guess(analysis: Analysis) -> Floats:
    """The level model at the target's mean; or zero, where that is the exact answer or the model cannot be level."""
    fit, design = analysis.fit, analysis.design
    coefficients = np.zeros_like(fit.coefficients)
    if fit.intercept and len(fit.free) > 1 and analysis.spec.exposure is None:
        coefficients[0] = fit.family.link(design.observed[design.rows].mean())
    return coefficients


def _scale_of(spec: ModelSpec) -> tuple[object, ...]:
    """What gives the coefficients their meaning. When it changes, the old ones are no start."""
    return spec.target, spec.target_reference, spec.family, spec.log_target, spec.exposure

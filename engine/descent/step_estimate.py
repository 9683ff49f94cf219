"""How many steps a descent will need, estimated before it runs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf, isqrt, sqrt
from time import perf_counter

import numpy as np

from engine.arrays import Floats
from engine.descent.objective import Objective
from engine.descent.objectives import build_objective
from engine.descent.run import Run
from engine.descent.setup import RunSetup
from engine.text.format import in_sequence, roughly
from engine.text.translation import _, ngettext

_NEVER = 10**30
_TRIAL_SECONDS = 0.25


@dataclass(frozen=True)
class StepEstimate:
    steps: float
    """Until it is certified or has diverged."""
    diverges: bool = False
    at_least: bool = False
    """A trial got this far and was still going."""

    def __str__(self) -> str:
        if self.diverges:
            return _("it diverges")
        if self.steps == inf:
            return _("it never converges")
        if self.at_least:
            return _("more than {steps} steps").format(steps=roughly(self.steps * 0.95))
        return ngettext("about {steps} step", "about {steps} steps", round(self.steps)).format(
            steps=roughly(self.steps)
        )


def estimate_steps(setup: RunSetup) -> StepEstimate:
    """From the curvature where that gives a formula; otherwise from a short trial run."""
    if has_formula(setup) and setup.alpha < setup.alpha_limit:
        return StepEstimate(steps_to_converge(setup.objective, setup.alpha, setup.start))
    run = Run.at_start(replace(setup, settings=replace(setup.settings, stop="converged", steps=_NEVER)))
    deadline = perf_counter() + _TRIAL_SECONDS
    for run, _steps in run.to_the_end():  # noqa: B007, B020
        if perf_counter() > deadline:
            break
    if run.status is None and setup.settings.method == "batch" and _is_nearly_quadratic(setup):
        return StepEstimate(run.step + steps_to_converge(setup.objective, setup.alpha, run.theta))
    return StepEstimate(run.step, run.diverges, run.status is None)


def _is_nearly_quadratic(setup: RunSetup) -> bool:
    """Whether the steps that remain are about those on the cost's quadratic expansion."""
    return setup.objective.lasso is None and setup.half_life == inf and setup.alpha < setup.alpha_limit


def estimate_sentences(setup: RunSetup) -> str:
    expected = estimate_steps(setup)
    if setup.is_noisy and not expected.diverges:
        return _("Each step sees only some rows, so it will hover near the optimum and seldom be certified.")
    lead = (
        _("At this rate: {step_estimate}.") if setup.method.default_alpha else _("With this method: {step_estimate}.")
    )
    sentences = [lead.format(step_estimate=expected)]
    if setup.settings.scaling not in ("standard", "sample"):
        text = _("With standard scaling: {step_estimate}.")
        sentences.append(text.format(step_estimate=estimate_steps(standardised(setup))))
    if not setup.objective.is_quadratic:
        sentences.append(_("Only estimates, as the curvature varies."))
    return in_sequence(sentences)


def has_formula(setup: RunSetup) -> bool:
    return setup.is_affine and not setup.method.memories


def standardised(setup: RunSetup) -> RunSetup:
    """The same method from θ = 0, with standard scaling and its own choice of rate."""
    objective = setup.objective
    if setup.settings.scaling != "standard":
        objective = build_objective(objective.design, objective.exact, "standard")
    return RunSetup(objective, replace(setup.settings, scaling="standard", alpha=None), 0 * setup.start)


def steps_to_converge(objective: Objective, alpha: float, start: Floats) -> float:
    """For stable batch descent, which shrinks the distance along each eigenvector by 1 − αλ a step: a bisection."""
    curvatures, axes = objective.axes
    distances = axes @ (start - objective.optimum)
    with np.errstate(divide="ignore", invalid="ignore"):
        shrink = np.log1p(-np.clip(np.minimum(alpha * curvatures, 2 - alpha * curvatures), 0, 1))

    def converged(steps: int) -> bool:
        signs = np.where(alpha * curvatures > 1, (-1) ** steps, 1)
        thetas = (objective.optimum + (distances * signs * np.exp(shrink * float(steps))) @ axes)[None]
        return bool(objective.certified(thetas, objective.expanded_gaps(thetas))[0])

    low, high = 0, _NEVER
    if not converged(high):
        return inf
    while high - low > max(1, high // 10_000):
        middle = max(isqrt(low * high), low + 1)
        low, high = (low, middle) if converged(middle) else (middle, high)
    return float(high)


def rate_zones(setup: RunSetup) -> tuple[float, float, float] | None:
    """The rates at which "good", "oscillating" and "diverging" begin; None for a method that needs no rate."""
    if setup.method.default_alpha is None:
        return None
    usual = setup.usual_alpha
    if setup.method.stable_under:
        return usual / 5, sqrt(setup.objective.alpha_limit / 2) * sqrt(setup.alpha_limit), setup.alpha_limit
    if setup.batches:  # An estimate: the noise of a batch adds the mean row's curvature, shared among its rows.
        curvatures = setup.objective.curvatures
        limit = max(2 / float(curvatures[-1] + setup.is_noisy * curvatures.sum() / setup.rows), 1.5 * usual)
        return usual / 5, sqrt(usual) * sqrt(limit), limit
    return usual / 10, 5 * usual, inf  # Adam's steps are bounded by α, so it only ever swings more widely.

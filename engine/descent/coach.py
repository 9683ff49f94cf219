"""What a descent will do, from the curvature, and why one fell short, with the remedy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import inf, isqrt

import numpy as np

from engine.arrays import Floats
from engine.descent.objective import Objective, build_objective
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.edits import SetDescent
from engine.language import _, ngettext
from engine.problems import Problem, Remedy
from engine.wording import figure, listing, quoted, roughly

_FAR_OUTSIDE = 10.0
_NEVER = 10**30
_WORTH_IT = 3
"""A remedy is offered when it cuts the steps by this factor."""


def steps_to_converge(objective: Objective, alpha: float, start: Floats | None = None) -> float:
    """For batch descent, which shrinks the distance along each axis of the bowl by 1 − αλ a step."""
    if alpha >= objective.alpha_limit:
        return inf
    curvatures, axes = objective.axes
    distances = axes @ ((0 if start is None else start) - objective.optimum)
    with np.errstate(divide="ignore"):
        shrink = np.log1p(-np.minimum(alpha * curvatures, 2 - alpha * curvatures))

    def converged(steps: int) -> bool:
        signs = np.where(alpha * curvatures > 1, (-1) ** steps, 1)
        thetas = (objective.optimum + (distances * signs * np.exp(shrink * float(steps))) @ axes)[None]
        return bool(objective.certified(thetas, objective.gaps(thetas))[0])

    low, high = 0, _NEVER
    if not converged(high):
        return inf
    while high - low > max(1, high // 10_000):
        middle = max(isqrt(low * high), low + 1)
        low, high = (low, middle) if converged(middle) else (middle, high)
    return float(high)


def headline(run: Run) -> str:
    """How a run that has ended did."""
    steps = run.step
    return {
        "converged": ngettext("Converged in {steps:,} step", "Converged in {steps:,} steps", steps),
        "diverged": _("Diverged at step {steps:,}"),
        "stopped_by_rule": _("Stopped by the rule at step {steps:,}, short of the optimum"),
        "step_limit": _("Stopped at the limit of {steps:,} steps, short of the optimum"),
    }[run.status or "step_limit"].format(steps=steps)


def shortfall(run: Run) -> Problem | None:
    """Why a run has ended anywhere but at the optimum."""
    if run.status in (None, "converged"):
        return None
    settings, objective = run.course.settings, run.objective
    if run.status == "diverged":
        safe = float(f"{objective.alpha_limit / 2:.2g}")
        message = _(
            "Descent diverged: α = {alpha} is too high, so each step overshoots further than the last. "
            "With this scaling, rates under {limit} are safe."
        ).format(alpha=figure(run.course.alpha, 4), limit=figure(objective.alpha_limit, 4))
        remedy = _remedy(_("Use α = {alpha}").format(alpha=figure(safe, 2)), replace(settings, alpha=safe))
        return Problem("diverged", message, severity="error", remedies=(remedy,))
    cause, remedies = _cause(run)
    return Problem("not_converged", f"{headline(run)}{_('. ')}{_distance(run)} {cause}", remedies=remedies)


def scale_hints(objective: Objective, settings: DescentSettings) -> Iterator[Problem]:
    if settings.scaling != "none":
        return
    low, high = objective.scaled_ranges()
    sizes = np.maximum(-low, high)
    odd = objective.exact.free[(sizes > _FAR_OUTSIDE) | (sizes < 1 / _FAR_OUTSIDE)].tolist()
    if odd:
        encoding = objective.design.encoding
        message = _(
            "The range of {names} is far from −3 to 3. Descent is quickest when every feature is about that size."
        )
        message = message.format(names=listing(quoted(encoding.names[term] for term in odd)))
        yield Problem("unscaled", message, encoding.columns_of(odd), "note", (_standardise(settings),))


def _distance(run: Run) -> str:
    objective, exact = run.objective, run.objective.exact
    sizes = np.abs(exact.coefficients) + 1e-3 * exact.rmse / np.where(exact.deviations > 0, exact.deviations, 1)
    misses = np.abs(run.fit.coefficients - exact.coefficients) / np.where(sizes > 0, sizes, inf)
    term = int(misses.argmax())
    digits = 4
    while digits < 12 and figure(run.fit.coefficients[term], digits) == figure(exact.coefficients[term], digits):
        digits += 1
    return _("RMSE is {rmse} against {best} at best, and the coefficient of “{name}” is {now}, not {exact}.").format(
        rmse=figure(run.fit.rmse),
        best=figure(exact.rmse),
        name=objective.design.encoding.labels[term],
        now=figure(run.fit.coefficients[term], digits),
        exact=figure(exact.coefficients[term], digits),
    )


def _cause(run: Run) -> tuple[str, tuple[Remedy, ...]]:
    settings, objective, alpha = run.course.settings, run.objective, run.course.alpha
    standard = build_objective(objective.design, objective.exact, "standard")
    needed = steps_to_converge(objective, alpha)
    at_best_rate = steps_to_converge(objective, objective.alpha_limit / 2)
    when_scaled = steps_to_converge(standard, standard.alpha_limit / 2)
    ample = replace(settings, stop="converged", steps=max(settings.steps, DescentSettings.steps))
    figures = {"needed": roughly(needed), "better": roughly(at_best_rate), "scaled": roughly(when_scaled)}

    if run.status == "stopped_by_rule" and needed <= ample.steps:
        message = _("The rule saw small steps, but those do not prove that the optimum is near.")
        return message, (_remedy(_("Run until converged"), ample),)
    if at_best_rate > _WORTH_IT * when_scaled and at_best_rate / when_scaled >= min(needed / at_best_rate, 1e3):
        message = _(
            "The features are of unequal size: this needs about {needed} steps, and with standard scaling {scaled}."
        )
        return message.format(**figures), (_standardise(ample),)
    if needed > _WORTH_IT * at_best_rate:
        if alpha < objective.alpha_limit / 2:
            message = _("The rate is too low: this needs about {needed} steps, and a rate from the data {better}.")
        else:
            message = _("The rate is so high that descent zigzags: a rate from the data needs about {better} steps.")
        return message.format(**figures), (_remedy(_("Choose α from the data"), replace(ample, alpha=None)),)
    if needed > ample.steps:
        message = _(
            "The terms are so strongly correlated that no scaling helps: this needs about {needed} steps. "
            "Use the exact answer, or fewer terms."
        )
        return message.format(**figures), ()
    message = _("It is on its way, and needs about {needed} steps in all.")
    return message.format(**figures), (_remedy(_("Run until converged"), ample),)


def _standardise(settings: DescentSettings) -> Remedy:
    return _remedy(_("Use standard scaling"), replace(settings, scaling="standard", alpha=None))


def _remedy(label: str, settings: DescentSettings) -> Remedy:
    return Remedy(label, SetDescent(settings))

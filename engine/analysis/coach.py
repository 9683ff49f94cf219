"""Why a descent went as it did, in a sentence, with the remedy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.descent.objective import Objective
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.descent.setup import RunSetup
from engine.descent.step_estimate import has_formula, standardised, steps_to_converge
from engine.model.families.gaussian import LogNormal
from engine.problems import Problem, Remedy, ShowPage
from engine.project.edits import SetDescent
from engine.text.format import figure, in_sequence, listing, quoted, roughly
from engine.text.translation import _, ngettext

_FAR_OUTSIDE = 10.0
_LEAST_GAIN = 3
"""A remedy is offered when it cuts the steps by this factor."""
_FEW_STEPS = 20
_MUCH_FLATTER = 5
_ILL_CONDITIONED = 100
"""The condition number from which correlation is what makes descent slow."""

_Advice = tuple[str, tuple[Remedy, ...]]


def cost_name(objective: Objective) -> str:
    if objective.is_quadratic:
        return _("cost J of the log") if isinstance(objective.exact.family, LogNormal) else _("cost J")
    return _("log-loss J") if objective.is_bounded else _("Poisson cost J")


def headline(run: Run) -> str:
    """How a run that has ended did."""
    return with_origin(outcome(run), run)


def with_origin(count: str, run: Run) -> str:
    """A text that counts the run's steps, which says so if they were not taken from θ = 0."""
    return _("{count} (steps since the last change)").format(count=count) if run.setup.start.any() else count


def outcome(run: Run) -> str:
    steps = run.step
    if run.status == "converged" and run.setup.settings.stop != "converged":
        return _("At the optimum when stopped, at step {steps:,}").format(steps=steps)
    return {
        "converged": ngettext("Converged in {steps:,} step", "Converged in {steps:,} steps", steps),
        "diverged": _("Diverged at step {steps:,}"),
        "stopped_by_rule": _("Stopped by the rule at step {steps:,}, short of the optimum"),
        "step_limit": ngettext(
            "Stopped at the limit of {steps:,} step, short of the optimum",
            "Stopped at the limit of {steps:,} steps, short of the optimum",
            steps,
        ),
    }[run.status or "step_limit"].format(steps=steps)


def shortfall(run: Run) -> Problem | None:
    """Why a run has ended anywhere but at the optimum."""
    return None if run.status in (None, "converged") else verdict(run)


def verdict(run: Run) -> Problem:
    """On a run that has ended."""
    if run.status == "diverged":
        return _divergence(run.setup)
    cause, remedies = _cause(run)
    lead = _("{sentence}.").format(sentence=headline(run))
    if run.status == "converged":
        return Problem("converged", f"{lead} {cause}".strip(), severity="note", remedies=remedies)
    return Problem("not_converged", f"{lead} {_distance(run)} {cause}", remedies=remedies)


def shortened(problem: Problem, run: Run) -> Problem:
    """The verdict on a run that fell short, as it stands beside the results."""
    if run.status == "diverged":
        return replace(problem, remedies=(*problem.remedies, Remedy(_("See Why"), ShowPage("coach"))))
    exact = _("Forecasts and statistics are still exact: they do not use descent.")
    return replace(problem, brief=in_sequence([_("{sentence}.").format(sentence=headline(run)), exact]))


def overshoot(setup: RunSetup) -> str:
    """What a step does in the steepest direction, where that has a formula; else ""."""
    if not (setup.is_affine and setup.settings.method == "batch"):
        return ""
    curvature = float(setup.objective.curvatures[-1])
    factor = round(1 - setup.alpha * curvature, 12)
    message = _(
        "A step is α times the slope. In the steepest direction, whose curvature is {curvature}, it multiplies the "
        "distance to the bottom by 1 − {alpha} × {curvature} = {factor}."
    ).format(alpha=figure(setup.alpha, 4), curvature=figure(curvature, 4), factor=figure(factor, 3))
    if factor < -1:
        effect = _("So it lands on the far side, higher up. The slope is steeper there, and the next step longer.")
    elif factor == -1:
        effect = _("So it lands on the far side, just as high.")
    elif factor < 0:
        effect = _("So it lands on the far side, but lower down.")
    else:
        effect = _("So it comes closer, and does not pass the bottom.")
    return in_sequence([message, effect])


def steepest_distances(run: Run, thetas: Floats) -> Floats:
    """From the optimum to each θ, in the direction in which the cost is most curved. The first is negative."""
    distances: Floats = (thetas - run.objective.optimum) @ run.objective.axes[1][-1]
    return -distances if distances[0] > 0 else distances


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
        message = message.format(names=listing(quoted(encoding.labels[term] for term in odd)))
        yield Problem("unscaled", message, encoding.columns_of(odd), "note", _standardise(settings))


def _divergence(setup: RunSetup) -> Problem:
    if not setup.objective.is_quadratic:
        message = _("Descent diverged: α = {alpha} is too high, so its steps overshoot and never settle.")
        if setup.method.stable_under and setup.alpha > setup.alpha_limit:
            message += " " + _("Near the optimum the limit is {limit}; on the way there it can be lower.")
        message = message.format(alpha=figure(setup.alpha, 4), limit=figure(setup.alpha_limit, 4))
        remedy = _remedy(_("Choose α from the data"), setup.settings, alpha=None) if setup.settings.alpha else ()
        return Problem("diverged", message, severity="error", remedies=remedy)
    message = _("Descent diverged: α = {alpha} is too high, so each step overshoots further than the last.")
    if setup.method.stable_under:
        message += " " + _("With this scaling, rates under {limit} are safe.")
    safe = float(f"{setup.usual_alpha:.2g}")
    remedy = _remedy(_("Use α = {alpha}").format(alpha=figure(safe, 2)), setup.settings, alpha=safe) if safe > 0 else ()
    message = message.format(alpha=figure(setup.alpha, 4), limit=figure(setup.alpha_limit, 4))
    return Problem("diverged", message, severity="error", remedies=remedy)


def _distance(run: Run) -> str:
    objective, exact = run.objective, run.objective.exact
    noise = exact.rmse if objective.is_quadratic else 1.0
    sizes = np.abs(exact.coefficients) + 1e-3 * noise / np.where(exact.deviations > 0, exact.deviations, 1)
    term = int((np.abs(run.fit.coefficients - exact.coefficients) / np.where(sizes > 0, sizes, inf)).argmax())
    digits = 4
    while digits < 12 and figure(run.fit.coefficients[term], digits) == figure(exact.coefficients[term], digits):
        digits += 1
    value, best = (run.fit.rmse, exact.rmse) if objective.is_quadratic else (run.cost, objective.least_cost)
    if not objective.is_quadratic:
        message = _("The cost is {gap} above the least, and the coefficient of “{name}” is {now}, not {exact}.")
    elif figure(value) == figure(best):
        message = _("RMSE is as good as the best, but the coefficient of “{name}” is {now}, not {exact}.")
    else:
        message = _("RMSE is {rmse} against {best} at best, and the coefficient of “{name}” is {now}, not {exact}.")
    if exact.whitened:
        message += " " + _("The RMSE is that of the whitened rows, on which descent runs.")
    elif isinstance(exact.family, LogNormal):
        message += " " + _("The RMSE is that of the logarithm, on which descent runs.")
    return message.format(
        rmse=figure(value),
        best=figure(best),
        gap=figure(run.gap, 3),
        name=objective.design.encoding.labels[term],
        now=figure(run.fit.coefficients[term], digits),
        exact=figure(exact.coefficients[term], digits),
    )


def _cause(run: Run) -> _Advice:
    """The main reason why it was slow or fell short."""
    setup, objective, standard = run.setup, run.objective, standardised(run.setup)
    ample = replace(setup.settings, stop="converged", steps=max(setup.settings.steps, DescentSettings.steps))
    short, noisy = run.status != "converged", setup.is_noisy
    needed = _batch_steps(setup, setup.alpha)
    if run.status == "stopped_by_rule" and not needed > ample.steps:
        message = _("The rule saw small steps, but those do not prove that the optimum is near.")
        return message, _remedy(_("Run until converged"), ample)
    slow_rate = setup.usual_alpha / setup.alpha
    # By now a run without noise would have converged: its slowest part has shrunk by exp(−20).
    overdue = setup.alpha_at(run.step) * objective.flattest * run.step > 20
    near = run.gap < 1e-2 * objective.least_cost and slow_rate <= _LEAST_GAIN
    if noisy and short and (near or (overdue and slow_rate >= 0.6)):
        return _noise(setup, ample)
    if not short and (run.step <= _FEW_STEPS or setup.settings.stop != "converged"):
        return "", ()

    unequal = objective.effective_condition / standard.objective.effective_condition
    if unequal > _LEAST_GAIN and not slow_rate > unequal:
        message = _("The features are of unequal size or far from zero, which makes the cost a narrow canyon.")
        counts = _("From zero this needs about {needed} steps, and with standard scaling {better} steps.")
        return _with_counts(message, counts, needed, _batch_steps(standard, standard.alpha)), _standardise(ample)
    best = _batch_steps(setup, setup.usual_alpha)
    zigzags = slow_rate < 1 and (
        needed > _LEAST_GAIN * best
        if has_formula(setup)
        else slow_rate < 0.6 and (short or setup.alpha > setup.alpha_limit)
    )
    if zigzags or slow_rate > _LEAST_GAIN:
        message = _("The rate is so high that descent zigzags.") if zigzags else _("The rate is too low.")
        counts = _("From zero this needs about {needed} steps, and with a rate from the data {better} steps.")
        return _with_counts(message, counts, needed, best), _remedy(_("Choose α from the data"), ample, alpha=None)
    if short and needed <= ample.steps:
        message = _("It is on its way, and needs about {needed} steps in all.").format(needed=roughly(needed))
        return message, _remedy(_("Run until converged"), ample)
    if standard.objective.effective_condition > _ILL_CONDITIONED and (short or not setup.method.memories):
        return _correlation(setup, ample)
    if objective.steepest > _MUCH_FLATTER * objective.curvatures[-1] and setup.settings.method == "batch":
        message = _("The cost is much flatter near the optimum than at the start, so a rate that is safe is slow.")
        return message, _quicker_method(setup, ample)
    if short:
        return _("It is on its way."), _remedy(_("Run until converged"), ample) if ample != setup.settings else ()
    return _("The rate and the scaling suit this data."), ()


def _noise(setup: RunSetup, ample: DescentSettings) -> _Advice:
    message = _("Each step sees only some rows, and their noise keeps it hovering around the optimum.")
    if setup.half_life == inf:
        return message, _remedy(_("Let the rate decay"), ample, rate="decaying")
    return message, _remedy(_("Use every row in each step"), ample, method="batch", alpha=None, rate="auto")


def _correlation(setup: RunSetup, ample: DescentSettings) -> _Advice:
    message = _("The terms are strongly correlated, which makes a narrow canyon that no scaling mends.")
    remedies = _quicker_method(setup, ample)
    return message if remedies else message + " " + _("Use the exact answer, or fewer terms."), remedies


def _quicker_method(setup: RunSetup, ample: DescentSettings) -> tuple[Remedy, ...]:
    lasso = setup.objective.lasso is not None
    method, label = ("nesterov", _("Use Nesterov")) if lasso else ("conjugate", _("Use conjugate gradient"))
    return () if method == setup.settings.method else _remedy(label, ample, method=method, alpha=None, rate="auto")


def _batch_steps(setup: RunSetup, alpha: float) -> float:
    """From θ = 0, where a remedy starts again; NaN where there is no formula."""
    return steps_to_converge(setup.objective, alpha, 0 * setup.start) if has_formula(setup) else np.nan


def _with_counts(message: str, counts: str, needed: float, better: float) -> str:
    return f"{message} {counts.format(needed=roughly(needed), better=roughly(better))}" if needed < inf else message


def _standardise(settings: DescentSettings) -> tuple[Remedy, ...]:
    return _remedy(_("Use standard scaling"), settings, scaling="standard", alpha=None)


def _remedy(label: str, settings: DescentSettings, **changes: Any) -> tuple[Remedy, ...]:
    return (Remedy(label, SetDescent(replace(settings, **changes))),)

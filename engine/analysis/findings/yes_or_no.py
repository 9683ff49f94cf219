"""What can go wrong with a model of yes or no."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.findings.rules import CHANCE
from engine.model.target import outcomes
from engine.problems import Problem, Refusal, Remedy
from engine.project.edits import SetModel, SetThreshold
from engine.text.format import figure
from engine.text.translation import _

_RARE = 0.1
_MOST_TERMS_MULTIPLIED = 10


def near_separation(analysis: Analysis) -> Iterator[Problem]:
    """A row on the boundary adds 2·log 2 to the deviance, so a small one means that few rows are in doubt."""
    fit, deviances = analysis.fit, analysis.deviances
    if deviances.explained > 0.8 and deviances.fitted * fit.count / fit.moments.weight < 10 * len(fit.free):
        message = _(
            "The features tell the two outcomes apart almost perfectly, so a few rows decide the coefficients, which "
            "are probably too large, and their p-values mislead. Check that no feature gives the answer away."
        )
        brief = _("The outcomes are almost separated, so the coefficients are unreliable.")
        yield Problem("near_separation", message, remedies=(_ridge(analysis),), brief=brief)


def few_events(analysis: Analysis) -> Iterator[Problem]:
    """The rows of the rarer outcome, or the total count, limit how many terms can be estimated."""
    fit, target = analysis.fit, analysis.design.target[analysis.design.rows]
    slopes = len(fit.free) - fit.intercept
    events = float(max(target.sum(), fit.moments.weight * fit.moments.target_mean))
    if analysis.spec.family == "logistic":
        events = min(events, max(fit.count - target.sum(), fit.moments.weight * (1 - fit.moments.target_mean)))
        message = _("Rows with the rarer outcome: {events:,}. That is {each} for each term, where 10 are advised.")
    else:
        message = _("The counts add up to {events:,}. That is {each} for each term, where 10 are advised.")
    if round(events) < 10 * slopes:
        message = message.format(events=round(events), each=figure(np.floor(10 * events / slopes) / 10, 2))
        message += " " + _("The effects are probably overstated. Use fewer terms, more rows or a penalty.")
        brief = _("There are few events for so many terms, so the effects may be overstated.")
        yield Problem(
            "few_events", message, (), "warning" if events < 5 * slopes else "note", (_ridge(analysis),), brief
        )


def _ridge(analysis: Analysis) -> Remedy:
    return Remedy(_("Use ridge"), SetModel(analysis.spec.with_penalty("ridge")))


def rare_outcome(analysis: Analysis) -> Iterator[Problem]:
    yes = analysis.fit.moments.target_mean
    if 0 < (share := min(yes, 1 - yes)) < _RARE:
        common, rare = outcomes(analysis.table, analysis.spec)[:: 1 if yes < 0.5 else -1]
        message = _(
            "Only {share}% of the rows are “{rare}”, so always answering “{common}” is already right for the rest, and "
            "accuracy says little. Judge the model by AUC, and by how many “{rare}” it finds at your threshold."
        ).format(share=figure(100 * share, 2), rare=rare, common=common)
        threshold = round(yes, 1 - int(np.floor(np.log10(share))))
        remedy = Remedy(_("Set the threshold to {value}").format(value=figure(threshold, 9)), SetThreshold(threshold))
        brief = _("“{rare}” is rare, so accuracy says little.").format(rare=rare)
        yield Problem("rare_outcome", message, (analysis.target.name,), "note", (remedy,), brief)


def poor_calibration(analysis: Analysis) -> Iterator[Problem]:
    if not _is_miscalibrated(analysis):
        return
    groups = analysis.ranking.calibration()
    worst = (np.abs(groups.observed - groups.predicted) / np.maximum(groups.errors, 1 / groups.rows)).argmax()
    message = _(
        "The probabilities do not match what happened: where the model gives about {predicted}%, the actual share is "
        "{actual}%. A curve, a product or a feature may be missing."
    ).format(predicted=figure(100 * groups.predicted[worst], 2), actual=figure(100 * groups.observed[worst], 2))
    brief = _("The probabilities do not match the actual shares.")
    yield Problem("poorly_calibrated", message, remedies=tuple(_better_calibrated(analysis)), brief=brief)


def _is_miscalibrated(analysis: Analysis) -> bool:
    """The mean gap must also be over a tenth of the rarer outcome's share, or over 2 points."""
    groups, yes = analysis.ranking.calibration(), analysis.fit.moments.target_mean
    gap = np.average(np.abs(groups.observed - groups.predicted), weights=groups.rows)
    return groups.hosmer_lemeshow(least_variance=2)[1] < CHANCE and bool(gap > min(0.1 * min(yes, 1 - yes), 0.02))


def _better_calibrated(analysis: Analysis) -> Iterator[Remedy]:
    """Only what mends it is offered."""
    spec, trials = analysis.spec, {}
    if not spec.intercept:
        trials[_("Allow an intercept")] = replace(spec, intercept=True)
    if not spec.interactions and len(spec.features) > 1 and len(analysis.fit.free) <= _MOST_TERMS_MULTIPLIED:
        trials[_("Add the products")] = replace(spec, interactions=True)
    for label, trial in trials.items():
        with suppress(Refusal):
            if not _is_miscalibrated(analyse(analysis.table, trial)):
                yield Remedy(label, SetModel(trial))

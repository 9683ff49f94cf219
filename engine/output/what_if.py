"""A forecast at chosen values, and the answers of solving backwards, in words."""

from math import floor, isfinite, log10

import numpy as np

from engine.analysis.analysis import Analysis
from engine.data.column import Column, Kind
from engine.model.prediction.solving import Solutions
from engine.model.terms.basis import Basis
from engine.text.format import (
    UNDEFINED,
    figure,
    in_sequence,
    listing,
    percentage,
    with_note,
)
from engine.text.translation import _


def to_precision(value: float, kind: Kind, error: float) -> str:
    """With the decimals that show three digits of `error`. A date is given to the day, unless the error is less."""
    if not isfinite(value):
        return UNDEFINED
    if kind == "date":
        return Column(0, "", np.empty(0), kind=kind).written(value if error < 1 else round(value))[:16] or UNDEFINED
    decimals = max(0, 2 - floor(log10(error))) if 0 < error < np.inf else 99
    if decimals > 8 or abs(value) >= 1e12:
        return figure(value, 6)
    return f"{round(value, decimals) + 0.0:,.{decimals}f}".replace("-", "−")


def forecast_in_words(analysis: Analysis, value: float, limits: tuple[float, float], of_row: bool) -> list[str]:
    """The forecast and its limits: percentages for yes or no, and whole numbers for the limits of one count."""
    if analysis.spec.family == "logistic":
        return [percentage(each) for each in (value, *limits)]
    kind, error = analysis.predicted_kind, analysis.error_near(value)
    whole = of_row and analysis.spec.family == "poisson"
    return [to_precision(value, kind, error), *(to_precision(end, kind, 100 if whole else error) for end in limits)]


def forecast_title(analysis: Analysis) -> str:
    if analysis.spec.family == "logistic":
        return _("Chance of “{target}”").format(target=analysis.outcome)
    return _("Forecast of “{target}”").format(target=analysis.target.name)


def solutions_in_words(analysis: Analysis, basis: Basis, span: tuple[float, float], solutions: Solutions) -> str:
    """Of the first row."""
    texts = []
    for value, low, high in solutions.answers[0, : solutions.counts[0]].tolist():
        error = min((high - low) / 2, span[1] - span[0]) if high > low else (span[1] - span[0]) / 100
        number, *limits = (to_precision(each, basis.kind, error) for each in (value, low, high))
        notes = []
        if isfinite(low):
            level = analysis.spec.level_text
            notes.append(_("{level} limits {low} to {high}").format(level=level, low=limits[0], high=limits[1]))
        if not span[0] <= value <= span[1]:
            notes.append(_("beyond the fitted rows"))
        texts.append(with_note(number, _(", ").join(notes)) if notes else number)
    if not texts:
        message = _("No answer: with the other features as they are, no value of “{name}” gives this forecast.")
        return message.format(name=basis.name)
    if len(texts) > 1:
        message = _("{count} values of “{name}” give this forecast: {values}.")
        return message.format(count=len(texts), name=basis.name, values=listing(texts, 4))
    sentences = [_("“{name}” = {value}.").format(name=basis.name, value=texts[0])]
    if solutions.extrapolated[0]:
        sentences.append(_("That is an extrapolation: no fitted row is like this one."))
    if not (isfinite(solutions.answers[0, 0, 1]) or analysis.inference.undefined):
        if analysis.design.weights is not None and analysis.spec.family != "logistic":
            sentences.append(_("It has no limits, as they depend on the weight of a row."))
        else:
            sentences.append(_("It has no limits: the curve is too flat for the width of its band."))
    return in_sequence(sentences)

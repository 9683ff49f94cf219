"""The scene's caption, and the notes that are laid over it."""

from __future__ import annotations

import numpy as np

from engine.arrays import Floats
from engine.descent.run import Run
from engine.scene.dragging import least_rmse
from engine.scene.picture import Picture
from engine.scene.settings import SceneSettings
from engine.scene.shown_rows import MOST_DROPS
from engine.text.format import figure, in_sequence, listing, quoted, rounded_figure
from engine.text.translation import _, ngettext


def caption(picture: Picture, settings: SceneSettings) -> str:
    sentences, sample, sources = [], picture.sample, picture.analysis.design.encoding.inputs
    if not sources:
        sentences.append(_("With no feature, the model gives every row the same value."))
    if indices := sample.by_importance(k for k, value in picture.held.items() if value or k not in sample.blank_marks):
        held = _("“{name}” ({value})")
        values = [held.format(name=sources[index].name, value=_bare(picture.held_at(index))) for index in indices]
        message = {
            "difference": _("Held: {values}. Points are moved to match."),
            "ratio": _("Held: {values}. Points are scaled to match."),
            "outcome": _("Held: {values}. Points stay at their outcomes."),
        }[picture.kept]
        sentences.append(message.format(values=listing(values, 2 if len(values) == 2 else 1)))
    if filled := [
        sources[k].column_name for k in sorted(sample.blank_marks) if sources[k].column in sample.columns[:-1]
    ]:
        message = _("Blanks in {names} are drawn at the mean.")
        sentences.append(message.format(names=listing(quoted(dict.fromkeys(filled)), 2)))
    if len(sample.rows) < sample.total:
        message = _("Showing {shown:,} of {total:,} points. The fit is not limited to those.")
        sentences.append(message.format(shown=len(sample.rows), total=sample.total))
    if count := picture.excluded_beyond_axes:
        message = ngettext(
            "{count:,} excluded row lies beyond the axes.", "{count:,} excluded rows lie beyond the axes.", count
        )
        sentences.append(message.format(count=count))
    if settings.drops in ("plane", "squares") and sample.fitted_count > MOST_DROPS:
        sentences.append(_("Residuals are drawn for {count:,} points.").format(count=MOST_DROPS))
    if settings.drops in ("plane", "squares") and picture.yes_or_no and picture.held:
        sentences.append(_("A residual ends at the row's own probability."))
    if (settings.confidence or settings.prediction) and (undefined := picture.analysis.inference.undefined):
        sentences.append(_("There is no band. {reason}").format(reason=undefined.message))
    elif settings.prediction and picture.yes_or_no:
        sentences.append(_("There is no prediction band, as a new row is either yes or no."))
    elif settings.prediction and not picture.has_band(prediction=True):
        sentences.append(_("There is no prediction band, as its width depends on a row's weight."))
    if settings.colour_by == "influence" and not picture.analysis.fit.freedom:
        sentences.append(_("Influence needs a fit with no penalty, and more rows than terms."))
    return in_sequence(sentences)


def out_of_view_note(picture: Picture, coefficients: Floats) -> str:
    """A note if the surface, or many of the points, lie outside the box; else ""."""
    heights, axis = picture.surfaces(coefficients)[..., 2], picture.axes[-1]
    if heights.max() < -1:
        message, gap = _("↓ The model is {distance} below the bottom of the plot."), -1 - float(heights.max())
    elif heights.min() > 1:
        message, gap = _("↑ The model is {distance} above the top of the plot."), float(heights.min()) - 1
    elif picture.held and (np.abs(picture.points.at(coefficients)[:, 2]) > 1).mean() > 0.25:
        return _("The model is so far off that many points, moved to match it, are out of view.")
    else:
        return ""
    return message.format(distance=rounded_figure(gap * (axis.high - axis.low) / 2))


def score(picture: Picture, run: Run, answer_hidden: bool) -> str:
    """Only plain least squares makes the RMSE as small as it can be."""
    if picture.kept != "difference":
        message = _("Cost {cost}.") if answer_hidden else _("Cost {cost}; the best possible is {best}.")
        return message.format(cost=figure(run.cost, 4), best=figure(run.objective.least_cost, 4))
    message = _("RMSE {rmse}.") if answer_hidden else _("RMSE {rmse}; the best possible is {best}.")
    return message.format(rmse=figure(run.fit.rmse, 4), best=figure(least_rmse(run.fit), 4))


def _bare(value: str) -> str:
    """Without brackets of its own, as “(blank)” has."""
    return value[1:-1] if value.startswith(("(", "（")) and value.endswith((")", "）")) else value

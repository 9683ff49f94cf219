"""What the picture does not say for itself."""

from __future__ import annotations

from engine.arrays import Floats
from engine.language import _
from engine.model.surface import MOST_DROPS, Picture
from engine.wording import figure, listing, quoted


def caption(picture: Picture, drops: bool) -> str:
    sentences = []
    if not picture.analysis.design.encoding.inputs:
        sentences.append(_("With no feature, the model gives every row the same value."))
    if picture.held:
        sources = picture.analysis.design.encoding.inputs
        means = [sources[index].name for index in picture.held if not sources[index].levels]
        levels = [
            _("“{name}” at “{level}”").format(name=sources[index].name, level=sources[index].levels[int(value)])
            for index, value in picture.held.items()
            if sources[index].levels
        ]
        if means:
            sentences.append(_("Held at the mean: {names}.").format(names=listing(quoted(means), 3)))
        if levels:
            sentences.append(_("Held: {levels}.").format(levels=listing(levels, 2)))
        sentences.append(_("Points are adjusted to match, keeping their residuals from the exact fit."))
    shown, total = len(picture.rows), len(picture.analysis.design.rows)
    if shown < total:
        sentences.append(_("Showing {shown:,} of {total:,} rows; the fit uses all.").format(shown=shown, total=total))
    if drops and shown > MOST_DROPS:
        sentences.append(_("Lines are drawn for {count:,} points.").format(count=MOST_DROPS))
    return " ".join(sentences)


def whereabouts(picture: Picture, coefficients: Floats) -> str:
    """Where a surface is that misses the box altogether; else nothing."""
    heights, axis = picture.surface(coefficients)[:, 2], picture.axes[-1]
    if heights.max() < -1:
        message, gap = _("↓ The model is {distance} below."), -1 - float(heights.max())
    elif heights.min() > 1:
        message, gap = _("↑ The model is {distance} above."), float(heights.min()) - 1
    else:
        return ""
    return message.format(distance=figure(float(f"{gap * (axis.high - axis.low) / 2:.3g}"), 3))

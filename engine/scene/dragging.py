"""What dragging a point or a handle of the surface does to the numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import floor, log10, sqrt

import numpy as np

from engine.arrays import Floats
from engine.model.fit import Fit
from engine.project.edits import Edit, SetCells
from engine.scene.picture import Picture
from engine.text.translation import _


@dataclass(frozen=True, eq=False)
class Handle:
    purpose: str
    lifts: bool
    xy: Floats
    terms: Floats
    """The terms' values at the handle."""
    direction: Floats
    """The change of coefficients that raises the surface there by one unit of the target."""

    def place(self, picture: Picture, coefficients: Floats) -> Floats:
        """On the surface or, where that is outside the box, on the floor or ceiling, to be pulled back from there."""
        with np.errstate(over="ignore", invalid="ignore"):
            height = picture.axes[-1].to_box(coefficients @ self.terms)
        return np.append(self.xy, np.fmax(np.fmin(height, 1), -1))

    def moved(self, coefficients: Floats, height: float) -> Floats:
        """The coefficients with which the surface has this height at the handle."""
        return coefficients + (height - float(coefficients @ self.terms)) * self.direction


def handles(picture: Picture) -> list[Handle]:
    """On the surface's edge, clear of the data: one to lift, and two for each numeric axis to tilt about the middle."""
    fit, sources, made = picture.analysis.fit, picture.analysis.design.encoding.inputs, []
    ends = np.array([picture.mesh.xy.min(axis=0), picture.mesh.xy.max(axis=0)]) * (0.97 if picture.flat else 1)
    middle, units = ends.mean(axis=0), np.eye(1, len(fit.coefficients))[0]

    def terms(xy: Floats) -> Floats:
        return picture.terms_over(xy[None])[:, 0]

    if fit.intercept:
        xy = middle if picture.flat and not picture.axes[0].levels else np.array([ends[1, 0], ends[0, 1]])
        made.append(Handle(_("Drag to lift the model"), True, xy, terms(xy), units))
    for k, index in enumerate(picture.shown):
        if (term := picture.analysis.design.encoding.plain_terms.get(index)) is None or term not in fit.free:
            continue
        direction = -terms(middle)[term] * units * fit.intercept
        direction[term] = 1
        for end in ends:
            xy = np.where(np.arange(2) == k, end, middle)
            # Without an intercept, an end near zero barely moves with the slope.
            if abs(rise := direction @ terms(xy)) > 0.1 * abs(direction @ (terms(ends[1]) - terms(ends[0]))):
                purpose = _("Drag to change the slope of “{name}”").format(name=sources[index].name)
                made.append(Handle(purpose, False, xy, terms(xy), direction / rise))
    return made


def slopes(picture: Picture, coefficients: Floats) -> Floats:
    """Along the box's x and y: those of the plane that is nearest to the surface."""
    xy, heights = picture.mesh.xy, picture.surfaces(coefficients)[0, :, 2]
    return np.asarray(np.linalg.lstsq(xy - xy.mean(axis=0), heights / (np.abs(heights).max() or 1))[0])


def least_rmse(fit: Fit) -> float:
    return sqrt(fit.quadratic.least / fit.moments.weight) if fit.quadratic else np.nan


def why_not_draggable(picture: Picture, row: int) -> str:
    """Why this row's point cannot be dragged; nothing if it can."""
    target = picture.analysis.target
    if target.formula:
        message = _("“{name}” is computed, so its points cannot be dragged. Change its formula or its inputs.")
        return message.format(name=target.name)
    if picture.analysis.design.to_predict[row]:
        return _("A forecast cannot be dragged. Type its actual value into the table.")
    return ""


def decimals(picture: Picture, row: int) -> int:
    """How many the target's other cells have; negative for round thousands and the like."""
    rows, axis = picture.sample.rows[:2000], picture.axes[-1]
    values = picture.analysis.target.values[rows[rows != row]]
    values, size = values[np.isfinite(values)], floor(log10(axis.high - axis.low))
    coarsest = 0 if picture.analysis.target.kind == "date" else min(0, 2 - size)
    for places in range(coarsest, 7 - size):
        scaled = values * 10.0 ** min(places, 300)
        if (np.abs(scaled - np.rint(scaled)) <= 1e-14 * np.abs(scaled)).sum() >= 0.95 * len(values):
            return places
    return 3 - size


def set_target(picture: Picture, row: int, value: float) -> Edit:
    return SetCells(np.array([row]), replace(picture.analysis.target, values=np.array([value + 0.0]), typed=None))

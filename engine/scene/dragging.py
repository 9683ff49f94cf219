"""What dragging a point or a handle of the surface does to the numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import floor, inf, log10, sqrt

import numpy as np

from engine.arrays import Floats
from engine.model.fit import Fit
from engine.project.edits import Edit, SetCells
from engine.scene.picture import Picture, Terms, predictor_at
from engine.scene.shading import format_value
from engine.text.translation import _

_NEAREST = 0.001
"""How near a handle comes to a value that the model never reaches, such as a probability of 0: a share of the axis."""


@dataclass(frozen=True, eq=False)
class Handle:
    purpose: str
    lifts: bool
    xy: Floats
    terms: Terms
    direction: Floats
    """The change of coefficients that raises η there by one."""

    def place(self, picture: Picture, coefficients: Floats) -> Floats:
        """On the surface or, where that is outside the box, on the floor or ceiling, to be pulled back from there."""
        return np.append(self.xy, picture.height_of(coefficients, self.terms).clip(-1, 1))

    def moved(self, picture: Picture, coefficients: Floats, height: float) -> Floats:
        """The coefficients with which the surface has this height at the handle, or as near as the family allows."""
        family, eta = picture.analysis.fit.family, predictor_at(coefficients, self.terms)
        if picture.kept != "difference":
            margin = _NEAREST * (1 if picture.yes_or_no else picture.axes[-1].high - picture.axes[-1].low)
            height = min(max(height, margin), 1 - margin if picture.yes_or_no else inf)
        return coefficients + (family.link(np.array(height)) - eta) * self.direction


def handles(picture: Picture) -> list[Handle]:
    """On the surface's edge, clear of the data: one to lift, and two for each numeric axis to tilt about the middle."""
    fit, sources, made = picture.analysis.fit, picture.analysis.design.encoding.inputs, []
    ends = np.array([picture.mesh.xy.min(axis=0), picture.mesh.xy.max(axis=0)]) * (0.97 if picture.flat else 1)
    middle, units = ends.mean(axis=0), np.eye(1, len(fit.coefficients))[0]

    def terms(xy: Floats) -> Floats:
        return picture.terms_over(xy[None])[0][:, 0]

    if fit.intercept:
        xy = middle if picture.flat and not picture.axes[0].levels else np.array([ends[1, 0], ends[0, 1]])
        made.append(Handle(_("Drag to lift the model"), True, xy, picture.terms_over(xy[None]), units))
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
                made.append(Handle(purpose, False, xy, picture.terms_over(xy[None]), direction / rise))
    return made


def slopes(picture: Picture, coefficients: Floats) -> Floats:
    """Along the box's x and y: those of the plane that is nearest to η, whose level lines are the surface's."""
    xy = picture.mesh.xy
    heights = np.nan_to_num(picture.predictor(coefficients)[: len(xy)])
    return np.asarray(np.linalg.lstsq(xy - xy.mean(axis=0), heights / (np.abs(heights).max() or 1))[0])


def least_rmse(fit: Fit) -> float:
    return sqrt(fit.quadratic.least / fit.moments.weight) if fit.quadratic else np.nan


def why_not_draggable(picture: Picture, row: int) -> str:
    """Why this row's point cannot be dragged; nothing if it can."""
    target = picture.analysis.target
    if target.formula:
        message = _("“{name}” is computed, so its points cannot be dragged. Change its formula or its inputs.")
        return message.format(name=target.name)
    if picture.analysis.design.to_predict[row] or picture.analysis.design.left_out[row]:
        return _("A forecast cannot be dragged. Type its actual value into the table.")
    return ""


def allowed_value(picture: Picture, value: float, decimals: int) -> float:
    """The nearest that the target's cell can take: an outcome, a count from 0, or a number that has a logarithm."""
    if picture.yes_or_no:
        return float(value > 0.5)
    least = 10.0**-decimals if picture.analysis.spec.log_target else 0.0 if picture.kept == "ratio" else -inf
    return max(round(value, decimals), least)


def value_text(picture: Picture, value: float) -> str:
    names: dict[float, str] = dict(enumerate(picture.sample.outcomes))  # An excluded row may have any other value.
    return names.get(value) or format_value(value, picture.analysis.target.kind, 12)


def rise_per_unit(picture: Picture, row: int, coefficients: Floats) -> float:
    """How far the row's point rises for one unit more of its target."""
    if picture.kept != "ratio":
        return 1.0
    return max(float(picture.points_of(np.array([row])).heights.at(coefficients, np.ones(1))[0]), 1e-9)


def decimals(picture: Picture, row: int) -> int:
    """How many the target's other cells have; negative for round thousands and the like."""
    rows, axis = picture.sample.rows[:2000], picture.axes[-1]
    values = picture.analysis.design.observed[rows[rows != row]]
    values, size = values[np.isfinite(values)], floor(log10(axis.high - axis.low))
    coarsest = 0 if picture.analysis.target.kind == "date" else min(0, 2 - size)
    for places in range(coarsest, 7 - size):
        scaled = values * 10.0 ** min(places, 300)
        if (np.abs(scaled - np.rint(scaled)) <= 1e-14 * np.abs(scaled)).sum() >= 0.95 * len(values):
            return places
    return 3 - size


def set_target(picture: Picture, row: int, value: float) -> Edit:
    target = picture.analysis.target
    if picture.yes_or_no and len(alike := np.flatnonzero(picture.analysis.design.observed == value)):
        return SetCells(np.array([row]), target.take(alike[:1]))  # The outcome is written as the column writes it.
    return SetCells(np.array([row]), replace(target, values=np.array([value + 0.0]), typed=None))

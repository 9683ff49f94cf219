"""Rows as points, moved to where they would be if the features that have no axis had their held values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.spec import ModelSpec
from engine.scene.surface import Axis

Kept = Literal["difference", "ratio", "outcome"]
"""What a point keeps: its difference from the model, its ratio to it, or its place at 0 or 1."""


def kept_by(spec: ModelSpec) -> Kept:
    if spec.family == "logistic":
        return "outcome"
    return "ratio" if spec.multiplicative else "difference"


@dataclass(frozen=True, eq=False)
class Heights:
    """Of some rows' points, in the target's units."""

    values: Floats
    """As observed or forecast."""
    kept: Kept
    shifts: Floats | None = None
    """For each term, its value with the other features held less its value in the row. None if no point moves."""
    fixed: Floats | float = 0.0
    """The part of the change in η that is the same for any coefficients."""

    def at(self, coefficients: Floats, values: Floats | None = None) -> Floats:
        """Where the rows' own values, or else these, are moved to."""
        values = self.values if values is None else values
        if self.shifts is None:
            return values
        with np.errstate(over="ignore", invalid="ignore"):
            change = coefficients @ self.shifts + self.fixed
            # A count of 0 stays 0 however far descent diverges.
            return values * np.exp(np.fmin(change, 700)) if self.kept == "ratio" else values + change


@dataclass(frozen=True, eq=False)
class RowPoints:
    rows: Ints
    xy: Floats
    axis: Axis
    heights: Heights

    def at(self, coefficients: Floats, dragged: tuple[int, float] | None = None) -> Floats:
        """Their places in the box. `dragged` is a row, and a value to take for its target."""
        values = np.where(self.rows == dragged[0], dragged[1], self.heights.values) if dragged else None
        return np.column_stack([self.xy, self.axis.to_finite_box(self.heights.at(coefficients, values))])

"""Choosing rows to hold out, and a model's errors on them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import nan, sqrt
from typing import Literal

import numpy as np

from engine.analysis.validation.costs import costs_on, quadratic_costs
from engine.arrays import Flags, Floats, Ints
from engine.data.table import Table
from engine.model.assessment.ranking import is_yes
from engine.model.design import Design
from engine.model.factorisation import SumOfSquares
from engine.model.families.gaussian import sum_of_squares
from engine.model.fit import Fit
from engine.problems import Refusal, Remedy
from engine.project.edits import SetHeldOut
from engine.text.translation import _

HoldOutBy = Literal["random", "last"]


def rows_to_hold_out(table: Table, target: int | None, share: float, by: HoldOutBy = "random", seed: int = 0) -> Flags:
    """A share of the rows that have a target and are not excluded. One above 0 takes a row, and leaves one."""
    rows = np.flatnonzero(table.included if target is None else table.included & table.column(target).present)
    count = min(max(round(share * len(rows)), share > 0), max(len(rows) - 1, 0))
    ordered = np.random.default_rng(seed).permutation(rows) if by == "random" else rows[::-1]
    chosen = np.zeros(len(table), bool)
    chosen[ordered[:count]] = True
    return chosen


def refusal_over_time() -> Refusal:
    message = _("A forecast over time cannot hold rows out. Its back-test judges it on periods that it has not seen.")
    return Refusal("held_out_over_time", message, (), (Remedy(_("Hold out no rows"), SetHeldOut(None)),))


@dataclass(frozen=True, eq=False)
class RowErrors:
    """Of one model on some rows. Means are weighted."""

    fit: Fit
    design: Design
    rows: Ints

    @cached_property
    def cost(self) -> float:
        return float(costs_on(self.fit, self.design, self.rows, self.fit.coefficients)[0]) if len(self.rows) else nan

    @cached_property
    def _predicted(self) -> Floats:
        return self.fit.predict_rows(self.design, self.rows)

    @cached_property
    def rmse(self) -> float:
        """In the target's own units."""
        with np.errstate(over="ignore", invalid="ignore"):
            return sqrt(self._mean((self.design.observed[self.rows] - self._predicted) ** 2))

    @property
    def r_squared(self) -> float:
        """For least squares, about these rows' own mean. It is below 0 where that mean would do better."""
        target = self.design.target[self.rows]
        varies = len(target) and np.ptp(target) > 0
        return 1 - 2 * self.cost / self._mean((target - self._mean(target)) ** 2) if varies else nan

    def accuracy(self, threshold: float) -> float:
        return self._mean(is_yes(self._predicted, threshold) == (self.design.target[self.rows] == 1))

    def _mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.design.weights_at(self.rows))) if len(values) else nan


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    design: Design
    exact: Fit
    count: int
    """With those that the model cannot predict, which `rows` lacks."""

    @classmethod
    def of(cls, table: Table, design: Design, exact: Fit) -> HeldOutRows | None:
        count = 0 if table.set_aside is None else int(np.count_nonzero(table.held_out & ~design.to_predict))
        return cls(design, exact, count) if count else None

    @property
    def rows(self) -> Ints:
        return self.design.held_out

    @cached_property
    def errors(self) -> RowErrors:
        return RowErrors(self.exact, self.design, self.rows)

    def costs(self, coefficients: Floats) -> Floats:
        """J on these rows, for each row of coefficients."""
        if self.exact.quadratic is None:
            return costs_on(self.exact, self.design, self.rows, coefficients)
        return quadratic_costs(*self._summary, coefficients)

    def cells(self, sets: int) -> int:
        """About how much work `costs` is for this many rows of coefficients."""
        terms = len(self.exact.coefficients)
        if "_summary" in vars(self):
            return sets * terms**2 // 20
        return len(self.rows) * (terms + sets) + (terms**2 * 5 if self.exact.quadratic else 0)

    @cached_property
    def _summary(self) -> tuple[SumOfSquares, float]:
        return sum_of_squares(self.design, self.rows), self.design.weight_of(self.rows)

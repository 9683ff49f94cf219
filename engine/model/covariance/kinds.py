"""The estimators of the coefficients' covariance."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap
from math import cbrt, isinf
from typing import ClassVar

import numpy as np

from engine.arrays import Floats
from engine.model.covariance.groups import Groups
from engine.model.covariance.scores import group_scores, moving_sums, row_scores
from engine.model.design import Design
from engine.model.fit import Fit
from engine.model.influence import leverage_blocks, to_orthonormal
from engine.model.terms.sparse_rows import SparseRows
from engine.problems import Problem, Refusal
from engine.text.translation import N_, _

FEW_GROUPS = 30
"""With fewer clusters or periods, limits are too narrow."""
NO_VARIANCE = 1e-10
"""A variance below this share of the classic one is 0 but for rounding."""


class Covariance:
    """An estimator of the coefficients' covariance, (XᵀX)⁻¹·M·(XᵀX)⁻¹.

    In orthonormal coordinates XᵀX is the identity, so it has only M to give.
    """

    name: ClassVar[str]
    """In the JSON."""
    label: ClassVar[str]
    """Its name in a list of choices."""
    heading: ClassVar[str]
    """Over a column of its standard errors."""
    robust: ClassVar[bool] = True
    """Whether M can differ from the identity."""

    @property
    def brief(self) -> str:
        """The label with its parameter."""
        return _(self.label)

    @property
    def note(self) -> str:
        """Says which errors these are, under a table. Classic ones need none."""
        return ""

    @property
    def details(self) -> dict[str, object]:
        """Its parameters, for the JSON."""
        return {}

    def cautions(self) -> Iterator[Problem]:
        yield from ()

    def estimate(self, design: Design, fit: Fit) -> tuple[Floats, float]:
        """M over the residual variance, and the degrees of freedom of its tests. A Refusal says why it has none."""
        raise NotImplementedError


class Classic(Covariance):
    """For independent errors of equal variance."""

    name, label, heading, robust = "classic", N_("classic"), N_("std. error"), False

    def estimate(self, design: Design, fit: Fit) -> tuple[Floats, float]:
        return np.eye(len(fit.free)), fit.test_freedom


class HC1(Covariance):
    """M = Σ x·xᵀ·e² · m / (m − p), as in Stata's `regress, robust`. See MacKinnon and White (1985)."""

    name, label, heading = "hc1", N_("robust (HC1)"), N_("HC1 error")

    @property
    def note(self) -> str:
        return _("The standard errors are robust (HC1): they allow some rows to scatter more than others.")

    def estimate(self, design: Design, fit: Fit) -> tuple[Floats, float]:
        transform = to_orthonormal(design, fit)
        blocks = leverage_blocks(design, fit, transform)
        total = transform.gram(terms.times(residuals / fit.residual_se) for terms, residuals, _leverages in blocks)
        return total * (fit.count / fit.freedom), fit.test_freedom


class HC3(Covariance):
    """M = Σ x·xᵀ·(e / (1 − h))², where e / (1 − h) is a row's residual from the fit without it.

    See MacKinnon and White (1985).
    """

    name, label, heading = "hc3", N_("robust (HC3)"), N_("HC3 error")

    @property
    def note(self) -> str:
        return _("The standard errors are robust (HC3): they allow some rows to scatter more than others.")

    def estimate(self, design: Design, fit: Fit) -> tuple[Floats, float]:
        def scores(terms: SparseRows, residuals: Floats, leverages: Floats) -> SparseRows:
            if leverages.max() == 1:
                message = _(
                    "HC3 errors are undefined, because one row alone decides a coefficient. Use classic errors."
                )
                raise Refusal("no_inference", message)
            return terms.times(residuals / fit.residual_se / (1 - leverages))

        transform = to_orthonormal(design, fit)
        return transform.gram(starmap(scores, leverage_blocks(design, fit, transform))), fit.test_freedom


@dataclass(frozen=True)
class Clustered(Covariance):
    """M = Σ s·sᵀ · G / (G − 1) · (m − 1) / (m − p), where s is the sum of the scores in one of G clusters."""

    name, label, heading = "clustered", N_("clustered"), N_("clustered error")
    clusters: Groups

    @property
    def brief(self) -> str:
        return _("clustered by {name}").format(name=self.clusters.column.name)

    @property
    def note(self) -> str:
        note = _("The standard errors are clustered by “{name}” ({count:,} clusters).")
        return note.format(name=self.clusters.column.name, count=self.clusters.count)

    @property
    def details(self) -> dict[str, object]:
        return {"cluster": self.clusters.column.name, "clusters": self.clusters.count}

    def cautions(self) -> Iterator[Problem]:
        if (count := self.clusters.count) < FEW_GROUPS:
            name = self.clusters.column.name
            message = _("“{name}” has only {count} clusters. With fewer than {few}, the errors tend to be too small.")
            yield Problem("few_clusters", message.format(name=name, count=count, few=FEW_GROUPS), (name,))

    def estimate(self, design: Design, fit: Fit) -> tuple[Floats, float]:
        count, name = self.clusters.count, self.clusters.column.name
        if count < 2:
            message = _("Clustered errors need two or more clusters, but “{name}” is the same in every row used.")
            raise Refusal("no_inference", message.format(name=name))
        total = _gram(group_scores(design, fit, self.clusters), name)
        freedom = fit.test_freedom if isinf(fit.test_freedom) else count - 1
        return total * (count / (count - 1) * (fit.count - 1) / fit.freedom), freedom


@dataclass(frozen=True)
class NeweyWest(Covariance):
    """M = Σ sᵢ·sⱼᵀ·(1 − |i − j| / (lags + 1)) · m / (m − p), over the periods that are at most `lags` apart.

    Two periods share lags + 1 − |i − j| windows of lags + 1 periods, so the sum is the Gram matrix of the moving sums
    over lags + 1. See Newey and West (1987) and, for rows that share a date, Driscoll and Kraay (1998).
    """

    name, label, heading = "newey-west", N_("Newey–West"), N_("Newey–West error")
    lags: int
    periods: int
    dates: Groups | None
    """Without them, each fitted row is a period."""

    @property
    def brief(self) -> str:
        return _("Newey–West, lag {lags:,}").format(lags=self.lags)

    @property
    def note(self) -> str:
        if self.dates is None:
            note = _("The standard errors are Newey–West's up to lag {lags:,}, in the order of the rows.")
        elif self.periods == len(self.dates.numbers):
            note = _("The standard errors are Newey–West's up to lag {lags:,}, in the order of “{name}”.")
        else:
            note = _(
                "The standard errors are Newey–West's up to lag {lags:,}, over the {count:,} dates of “{name}”. "
                "The rows of one date count as one period (Driscoll–Kraay)."
            )
        return note.format(lags=self.lags, count=self.periods, name=self._date_name)

    @property
    def details(self) -> dict[str, object]:
        return {"lags": self.lags, "periods": self.periods, "ordered_by": self._date_name or None}

    @property
    def _date_name(self) -> str:
        return self.dates.column.name if self.dates else ""

    def cautions(self) -> Iterator[Problem]:
        if self.periods < max(FEW_GROUPS, 4 * self.lags):
            message = _("With only {count:,} periods for lag {lags:,}, Newey–West errors tend to be too small.")
            yield Problem("few_periods", message.format(count=self.periods, lags=self.lags))

    def estimate(self, design: Design, fit: Fit) -> tuple[Floats, float]:
        if self.lags >= self.periods:
            message = _("Newey–West errors need fewer lags than periods, of which there are {count:,}.")
            raise Refusal("no_inference", message.format(count=self.periods))
        if self.dates is None or self.dates.one_row_each_in_order:
            scores = row_scores(design, fit)
        else:
            scores = group_scores(design, fit, self.dates)
        total = _gram(moving_sums(scores, len(fit.free), self.lags + 1), self._date_name)
        return total * (fit.count / fit.freedom / (self.lags + 1)), fit.test_freedom


def usual_lags(periods: int) -> int:
    """Andrews's (1991) best width for scores whose neighbours have a correlation of ½."""
    return min(int(1.4 * cbrt(periods)), periods // 4)


def _gram(sums: Iterable[Floats], grouped_by: str) -> Floats:
    total = np.asarray(sum(block @ block.T for block in sums))
    if grouped_by and np.trace(total) < NO_VARIANCE:
        message = _("The terms fit the mean of every group of “{name}” exactly, so these errors are undefined.")
        raise Refusal("no_inference", message.format(name=grouped_by))
    return total

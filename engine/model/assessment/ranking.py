"""The fitted rows of a yes/no model in the order of their probabilities. They are sorted once, for every threshold."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import nan

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.design import Design
from engine.model.distributions import chi_squared_tail
from engine.model.fit import Family, Fit

THRESHOLD = 0.5
_TIE = 1e-10
"""Log-odds this close differ by rounding alone."""


def _share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else nan


@dataclass(frozen=True)
class Confusion:
    """Rows, or their weights. A row is called yes if its probability is at least the threshold."""

    threshold: float
    true_yes: float
    false_no: float
    false_yes: float
    true_no: float

    @property
    def total(self) -> float:
        return self.true_yes + self.false_no + self.false_yes + self.true_no

    @property
    def accuracy(self) -> float:
        return (self.true_yes + self.true_no) / self.total

    @property
    def baseline(self) -> float:
        """The accuracy of always giving the commoner answer."""
        return max(self.true_yes + self.false_no, self.true_no + self.false_yes) / self.total

    @property
    def sensitivity(self) -> float:
        return _share(self.true_yes, self.true_yes + self.false_no)

    @property
    def specificity(self) -> float:
        return _share(self.true_no, self.true_no + self.false_yes)

    @property
    def precision(self) -> float:
        return _share(self.true_yes, self.true_yes + self.false_yes)

    @property
    def negative_predictive_value(self) -> float:
        return _share(self.true_no, self.true_no + self.false_no)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Groups of rows with like probabilities, of about equal weight."""

    predicted: Floats
    observed: Floats
    rows: Floats
    """With weights, the number of equal rows that would be as precise."""

    @property
    def errors(self) -> Floats:
        """The standard errors of the observed shares, if the probabilities are right."""
        return np.sqrt(self.predicted * (1 - self.predicted) / self.rows)

    def hosmer_lemeshow(self, least_variance: float = 1e-300) -> tuple[float, float]:
        """The statistic and its p. A `least_variance` for a group's count stops one unlikely row from deciding it."""
        variances = np.maximum((self.rows * self.errors) ** 2, least_variance)
        statistic = float(((self.rows * (self.observed - self.predicted)) ** 2 / variances).sum())
        return (statistic, chi_squared_tail(statistic, len(self.rows) - 2)) if len(self.rows) > 2 else (nan, nan)

    def limits(self, z: float) -> tuple[Floats, Floats]:
        """Wilson's, of the observed shares."""
        extra = z**2 / self.rows
        margin = np.sqrt(extra * (self.observed * (1 - self.observed) + extra / 4))
        return (self.observed + extra / 2 - margin) / (1 + extra), (self.observed + extra / 2 + margin) / (1 + extra)


@dataclass(frozen=True, eq=False)
class Ranking:
    family: Family
    scores: Floats
    """The distinct log-odds, ascending."""
    yes: Floats
    """The weight of the rows that are yes below each score and, last, in all."""
    no: Floats
    squared_weights: Floats
    """Likewise, of all rows."""

    @classmethod
    def of(cls, design: Design, fit: Fit) -> Ranking:
        scores = design.predict(fit.coefficients, design.rows)
        if design.weights is None:
            # The outcome goes along in each score's last bit, as sorting values is far quicker than sorting positions.
            bits = scores.view(np.int64)
            bits[:] = bits & ~1 | (design.target[design.rows] == 1)
            scores.sort()
            yes, weights = (bits & 1).astype(float), np.ones(len(scores))
        else:
            order = np.argsort(scores)
            scores, weights = scores[order], design.weights[design.rows[order]]
            yes = weights * design.target[design.rows[order]]
        edges = np.flatnonzero(np.concatenate([[True], np.diff(scores) > _TIE, [True]]))
        below = (np.append(0.0, values.cumsum())[edges] for values in (yes, weights - yes, weights**2))
        return cls(fit.family, scores[edges[:-1]], *below)

    @cached_property
    def auc(self) -> float:
        """The chance that a yes ranks above a no, with ties as half."""
        return _share(float(np.diff(self.yes) @ (self.no[:-1] + self.no[1:])) / 2, float(self.yes[-1] * self.no[-1]))

    def confusion(self, threshold: float) -> Confusion:
        place = np.searchsorted(self.scores, self.family.link(np.array(threshold)) - _TIE)
        yes, no = float(self.yes[place]), float(self.no[place])
        return Confusion(threshold, float(self.yes[-1]) - yes, yes, float(self.no[-1]) - no, no)

    def highest(self, share: float) -> tuple[float, float]:
        """For this share of the rows, from the highest probability down: its part of all yeses, and its rate of yes."""
        weights = self.yes + self.no
        cut = (1 - share) * weights[-1]
        yes, no = (float(totals[-1] - np.interp(cut, weights, totals)) for totals in (self.yes, self.no))
        return _share(yes, float(self.yes[-1])), _share(yes, yes + no)

    def roc(self, most: int = 500) -> tuple[Floats, Floats, Floats]:
        """Thresholds with their false and true positive rates, evenly spread along the curve from (1, 1) to (0, 0)."""
        false, true = 1 - self.no / (self.no[-1] or nan), 1 - self.yes / (self.yes[-1] or nan)
        places = np.arange(len(false))
        if len(places) > most:
            places = _even_edges(np.nan_to_num(2 - false - true), most)
        return self.family.mean(np.append(self.scores, np.inf)[places]), false[places], true[places]

    def histograms(self, bars: int = 20) -> tuple[Floats, Floats]:
        """Edges of probability, and the shares of the noes and of the yeses between them."""
        edges = np.linspace(0, min(1.0, float(self.family.mean(self.scores[-1:])[0]) * 1.05), bars + 1)
        places = np.append(np.searchsorted(self.scores, self.family.link(edges[:-1])), len(self.scores))
        return edges, np.array([np.diff(below[places]) / (below[-1] or 1) for below in (self.no, self.yes)])

    def calibration(self, most: int = 10) -> Calibration:
        """In up to so many groups, of about 15 rows or more. Rows of equal probability stay together."""
        weights = self.yes + self.no
        edges = _even_edges(weights, int(np.clip(weights[-1] ** 2 / self.squared_weights[-1] // 15, 2, most)))
        sizes = np.diff(weights[edges])
        expected = np.add.reduceat(np.diff(weights) * self.family.mean(self.scores), edges[:-1])
        observed = np.clip(np.diff(self.yes[edges]) / sizes, 0, 1)
        rows = sizes**2 / np.diff(self.squared_weights[edges])
        return Calibration(expected / sizes, observed, rows)


def _even_edges(cumulative: Floats, parts: int) -> Ints:
    """The places that cut an ascending sum into about equal parts, with both ends."""
    cuts = np.searchsorted(cumulative, cumulative[-1] * np.arange(1, parts) / parts)
    return np.unique(np.concatenate([[0], cuts, [len(cumulative) - 1]]))


def is_yes(probabilities: Floats, threshold: float) -> Flags:
    """As in the confusion table, a probability that misses the threshold only by rounding reaches it."""
    return probabilities >= threshold * (1 - _TIE * (1 - threshold))

"""Ridge and lasso solutions along a path of strengths, on standardised features."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.spec import Penalty
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.translation import _

_PATH_LENGTH = 100
_FEW_TERMS = 60
"""So few equations are solved afresh sooner than a factor is updated."""
TIE_BREAK = 1e-13
"""A tiny ridge penalty, which keeps the lasso's equations solvable among dependent columns."""


@dataclass(frozen=True, eq=False)
class Standardised:
    """Some rows' cost as ½‖root·θ − target‖² plus a constant, with the intercept profiled out."""

    terms: Ints
    """The terms that have a θ: all but the intercept and the constant ones."""
    scales: Floats
    root: Floats
    target: Floats
    means: Floats | None
    """Of every term and of the target; None without an intercept."""
    width: int

    @classmethod
    def of(cls, factor: Floats, weight: float, intercept: bool) -> Standardised:
        """From a triangular factor of [X y], whose first row holds the means if there is an intercept."""
        root = factor[intercept:] / np.sqrt(weight)
        scales = np.linalg.norm(root[:, :-1], axis=0)
        terms = np.flatnonzero(scales > 1e-14 * np.linalg.norm(factor[:, :-1], axis=0) / np.sqrt(weight))
        means = factor[0] / factor[0, 0] if intercept else None
        return cls(terms, scales[terms], root[:, terms] / scales[terms], root[:, -1], means, len(scales))

    def strengths(self, penalty: Penalty) -> Floats:
        return path_strengths(penalty, np.abs(self.target @ self.root).max(initial=0))

    def path(self, penalty: Penalty, strengths: Floats) -> Floats:
        """The coefficients in the user's units, a row for each of the descending strengths."""
        thetas = _ridge_path(self, strengths) if penalty == "ridge" else _lasso_path(self, strengths)
        coefficients = np.zeros((len(strengths), self.width))
        coefficients[:, self.terms] = thetas / self.scales
        if self.means is not None:
            coefficients[:, 0] = self.means[-1] - coefficients @ self.means[:-1]
        return coefficients


def path_strengths(penalty: Penalty, steepest: float, curvature: float = 1.0) -> Floats:
    """Descending, from one that shrinks every slope to about 0 to one that hardly shrinks any.

    θ = 0 meets the lasso's optimality conditions from the cost's steepest slope there up.
    """
    if penalty == "ridge":
        return curvature * np.geomspace(1e3, 1e-6, _PATH_LENGTH)
    return (steepest or 1.0) * np.geomspace(1, 1e-4, _PATH_LENGTH)


def _ridge_path(problem: Standardised, strengths: Floats) -> Floats:
    """With root = U·S·Vᵀ, the solution of (rootᵀ·root + λ)·θ = rootᵀ·target is V·(S / (S² + λ))·Uᵀ·target."""
    left, singular, right = np.linalg.svd(problem.root, full_matrices=False)
    real = singular > 1e-13 * singular.max(initial=0)
    left, singular, right = left[:, real], singular[real], right[real]
    return np.asarray(singular / (singular**2 + strengths[:, None]) * (problem.target @ left) @ right)


def _lasso_path(problem: Standardised, strengths: Floats) -> Floats:
    gram = problem.root.T @ problem.root + TIE_BREAK * np.eye(len(problem.terms))
    linear, thetas = problem.target @ problem.root, np.zeros((len(strengths) + 1, len(problem.terms)))
    equations = ActiveEquations(gram)
    for index, strength in enumerate(strengths):
        checkpoint()
        thetas[index + 1] = lasso(equations, linear, strength, thetas[index].copy())
    return thetas[1:]


class ActiveEquations:
    """Solves G·θ = b in the active terms, which change little from one time to the next.

    It keeps the inverse T of their Cholesky factor, in the order in which they came. A new term adds a column to T,
    and one that leaves spoils only the columns after its own.
    """

    def __init__(self, gram: Floats) -> None:
        self.gram, self._order, self._inverse = gram, np.empty(0, np.int64), np.zeros(gram.shape)

    def solve(self, active: Flags, right: Floats) -> Floats:
        """The other terms get 0."""
        if np.count_nonzero(active) <= _FEW_TERMS:
            theta = np.zeros(len(right))
            theta[active] = np.linalg.solve(self.gram[active][:, active], right[active])
            return theta
        self._follow(active)
        order, theta = self._order, np.zeros(len(right))
        inverse = self._inverse[: len(order), : len(order)]
        theta[order] = inverse @ (right[order] @ inverse)
        theta[order] += inverse @ ((right - self.gram @ theta)[order] @ inverse)  # An explicit inverse loses digits.
        return theta

    def _follow(self, active: Flags) -> None:
        stays, new = active[self._order], active.copy()
        new[self._order] = False
        sound = len(stays) if stays.all() else int(stays.argmin())
        self._order, terms = self._order[:sound], np.append(self._order[sound:][stays[sound:]], np.flatnonzero(new))
        if len(terms):
            self._append(terms)

    def _append(self, terms: Ints) -> None:
        start, end, rows = len(self._order), len(self._order) + len(terms), self.gram[terms]
        earlier = self._inverse[:start, :start]
        border = rows[:, self._order] @ earlier
        unexplained = rows[:, terms] - border @ border.T
        if len(terms) == 1:  # Rounding can leave a dependent term less than nothing.
            unexplained = np.maximum(np.abs(unexplained), np.finfo(float).eps * rows[:, terms])
        try:
            corner = np.triu(np.linalg.inv(np.linalg.cholesky(unexplained).T))
        except np.linalg.LinAlgError:
            if len(terms) == 1:
                raise
            for half in np.array_split(terms, 2):
                self._append(half)
            return
        self._inverse[:start, start:end], self._inverse[start:end, start:end] = -(earlier @ border.T) @ corner, corner
        self._order = np.append(self._order, terms)


def lasso(equations: ActiveEquations, linear: Floats, strength: float, theta: Floats) -> Floats:
    """An active-set method for ½·θᵀGθ − linear·θ + λ·Σ|θ|, which is exact.

    At the optimum, linear − Gθ is λ·sign(θ) where θ is not 0, and within ±λ elsewhere. With the signs known the first
    condition is a set of linear equations. The terms that then break the second become active.
    """
    signs = np.sign(theta)
    for _round in range(200 + 20 * len(theta)):
        active = np.flatnonzero(signs)
        goal = equations.solve(signs != 0, linear - strength * signs)[active]
        crossing = goal * signs[active] < 0
        if crossing.any():  # Go as far as the first coefficient that would change sign, and drop it.
            now = theta[active]
            shares = now[crossing] / (now - goal)[crossing]
            theta[active] = now + shares.min() * (goal - now)
            dropped = active[crossing][shares == shares.min()]
            theta[dropped] = signs[dropped] = 0
            continue
        theta[active] = goal
        descent = linear - equations.gram @ theta
        violating = (signs == 0) & (
            np.abs(descent) > strength + 1e-11 * (np.abs(linear).max(initial=0) + np.abs(goal).sum())
        )
        if not violating.any():
            return theta
        signs[violating] = np.sign(descent[violating])
    raise Refusal("lasso_failed", _("The terms are too nearly dependent for the lasso. Use ridge, or fewer terms."))

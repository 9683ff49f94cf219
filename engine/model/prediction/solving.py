"""Inverse prediction: the values of one feature that lead to a given target.

With the other features held, the model is a polynomial ŷ(u) in the feature's scaled value, and so is its variance.
The answers are the roots of ŷ(u) − y. The limits are Fieller's, the ends of the set where
(ŷ(u) − y)² ≤ t²·(var ŷ(u) + s² / weight): see Draper and Smith, Applied Regression Analysis, section 3.2.
Here y and ŷ are on the scale of the linear predictor. Yes or no has no s², so its limits are those of the probability.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.inference import Inference
from engine.model.prediction.forecasts import Forecasts, block_slices, forecast_at, own_errors
from engine.model.prediction.searching import search
from engine.model.prediction.unknown_levels import level_spreads
from engine.model.terms.basis import Basis
from engine.problems import Refusal
from engine.text.translation import _

_ROUNDING = 1e-12
"""A power that moves the target by less than this share of its spread, over the fitted range, has no effect."""
_EDGE = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Solutions:
    """An entry for each row, in the feature's own units; NaN for none."""

    values: Floats
    """The only answer or, of several, the only one within the fitted range."""
    low: Floats
    high: Floats
    """The ends of the set in which the prediction band holds the target, if that set is an interval."""
    answers: Floats
    """Rows × degree × 3: every answer in ascending order, with the band's nearest crossings below and above it."""
    inside: Flags
    """Rows × degree: which answers lie within the fitted range."""
    extrapolated: Flags

    @property
    def limits(self) -> dict[str, Floats]:
        return {"low": self.low, "high": self.high}

    @property
    def counts(self) -> Ints:
        """How many answers each row has."""
        return np.asarray(np.isfinite(self.answers[..., 0]).sum(axis=1))


def can_solve_for(basis: Basis) -> bool:
    return not basis.levels


def solve_at(
    inference: Inference, inputs: Sequence[Floats], unknown: int, targets: Floats, weights: Floats | None = None
) -> Solutions:
    """`inputs` and `weights` are as for `forecast_at`. The values in `inputs[unknown]` are not used."""
    encoding, family = inference.design.encoding, inference.spec.family
    basis = encoding.inputs[unknown]
    # The exposure can be a feature too.
    alike = [k for k, other in enumerate(encoding.inputs) if other.name == basis.name and can_solve_for(other)]
    if not can_solve_for(basis):
        message = _("“{name}” is a category. Only a number or a date can be solved for.")
        raise Refusal("cannot_solve", message.format(name=basis.name), (basis.name,))

    def inputs_at(values: Floats, rows: Ints | slice = slice(None)) -> list[Floats]:
        return [values if index in alike else given[rows] for index, given in enumerate(inputs)]

    parts = {factor.part for term in encoding.terms for factor in term.factors if factor.input == unknown}
    powers = unknown in encoding.plain_terms and all(basis.exponent(part) is not None for part in parts)
    if family == "poisson" or len(alike) > 1 or not powers:
        return solve_along(inference, unknown, targets, inputs_at, weights)
    polynomial, count = _Polynomial.of(inference, unknown), len(targets)
    own = own_errors(inference, weights, count) if family == "linear" else np.zeros(count)
    own = np.hypot(own, level_spreads(inference, inputs_at(basis.unscaled(polynomial.scaled(np.zeros(count))))))
    chosen, answers = np.empty((count, 3)), np.empty((count, polynomial.degree, 3))
    with np.errstate(all="ignore"):
        etas = _finite(inference.fit.family.link(targets))
        for these in block_slices(count):
            others = polynomial.multipliers([values[these] for values in inputs])
            chosen[these], answers[these] = polynomial.solve(others, etas[these], own[these])
        inside = np.abs(answers[..., 0]) <= _EDGE
        chosen, answers = (_finite(basis.unscaled(polynomial.scaled(z))) for z in (chosen, answers))
    values, low, high = chosen.T
    return Solutions(values, low, high, answers, inside, forecast_at(inference, inputs_at(values)).extrapolated)


def solve_along(
    inference: Inference,
    unknown: int,
    targets: Floats,
    inputs_at: Callable[[Floats, Ints], Sequence[Floats]],
    weights: Floats | None = None,
) -> Solutions:
    """For any model. `inputs_at` gives all the inputs of some rows, at values of the unknown."""
    design, basis = inference.design, inference.design.encoding.inputs[unknown]
    fitted = design.inputs[unknown][design.rows]
    ends = np.array([np.nanmin(fitted), np.nanmax(fitted)])
    least, most = np.log(ends) if basis.positive_only else ends

    def unscaled(places: Floats) -> Floats:
        values = (least + most) / 2 + (most - least) / 2 * places
        return _finite(np.exp(values) if basis.positive_only else values)

    def forecasts(places: Floats, rows: Ints) -> Forecasts:
        return forecast_at(inference, inputs_at(unscaled(places), rows), None if weights is None else weights[rows])

    with np.errstate(all="ignore"):
        family = inference.spec.family
        reachable = np.where(np.isfinite(inference.fit.family.link(targets)), targets, np.nan)
        chosen, answers = search(forecasts, reachable, of_mean=family == "logistic")
        values, low, high = unscaled(chosen).T
        extrapolated = forecasts(chosen[:, 0], np.arange(len(targets))).extrapolated & np.isfinite(values)
        return Solutions(values, low, high, unscaled(answers), np.abs(answers[..., 0]) <= 1, extrapolated)


@dataclass(frozen=True, eq=False)
class _Polynomial:
    """The model as a function of z, which runs from −1 to 1 over the fitted range of the unknown's scaled value."""

    inference: Inference
    unknown: int
    exponents: Ints
    """Of the unknown, in each term."""
    middle: float
    half_range: float

    @classmethod
    def of(cls, inference: Inference, unknown: int) -> "_Polynomial":
        design, basis = inference.design, inference.design.encoding.inputs[unknown]
        terms = design.encoding.terms
        exponents = [sum(basis.exponent(f.part) or 0 for f in term.factors if f.input == unknown) for term in terms]
        low, high = (float(ends[design.encoding.plain_terms[unknown]]) for ends in design.extremes)
        return cls(inference, unknown, np.array(exponents), (low + high) / 2, (high - low) / 2 or 1.0)

    @property
    def degree(self) -> int:
        return int(self.exponents.max())

    def scaled(self, z: Floats) -> Floats:
        return self.middle + self.half_range * z

    def multipliers(self, inputs: list[Floats]) -> Floats:
        """Terms × rows: what each term's power of the unknown is multiplied by."""
        encoding, count = self.inference.design.encoding, len(inputs[0])
        inputs[self.unknown] = encoding.inputs[self.unknown].unscaled(np.ones(count))
        return encoding.matrix(inputs, count)

    def solve(self, others: Floats, targets: Floats, own: Floats) -> tuple[Floats, Floats]:
        """In z: each row's value with its limits, and all its answers with theirs."""
        roots = _real_roots(self._misses(self._terms_about(np.zeros(len(targets)), others), targets))
        answers, limits = np.full((*roots.shape, 3), np.nan), np.full((len(targets), 2), np.nan)
        for place, root in enumerate(roots.T):
            # About the answer itself, the crossings of a narrow band keep their digits.
            about = root if place else np.nan_to_num(root)
            band = self._band(self._terms_about(about, others), targets, own)
            crossings = _real_roots(band)
            below = np.fmax.reduce(np.where(crossings <= 0, crossings, np.nan), axis=1)
            above = np.fmin.reduce(np.where(crossings >= 0, crossings, np.nan), axis=1)
            answers[:, place] = np.column_stack([root, root + below + 0 * above, root + above + 0 * below])
            if not place:
                leading = band[np.arange(len(band)), _degrees(band)]
                interval = (np.isfinite(crossings).sum(axis=1) == 2) & (leading > 0)
                limits[interval] = (about[:, None] + crossings[:, :2])[interval]
        found = np.isfinite(roots)
        candidates = np.where(found.sum(axis=1, keepdims=True) > 1, np.abs(roots) <= _EDGE, found)
        values = np.where(candidates.sum(axis=1) == 1, np.where(candidates, roots, 0).sum(axis=1), np.nan)
        return np.column_stack([values, limits]), answers

    def _terms_about(self, z: Floats, others: Floats) -> list[Floats]:
        """The terms' Taylor coefficients about each row's z, by the binomial theorem: a matrix for each power."""
        u, matrices = self.scaled(z), []
        powers = np.array([u**power for power in range(self.degree + 1)])
        for k in range(self.degree + 1):
            binomials = np.array([comb(exponent, k) * self.half_range**k for exponent in self.exponents])
            matrices.append(others * binomials[:, None] * powers[np.maximum(self.exponents - k, 0)])
        return matrices

    def _misses(self, terms: list[Floats], targets: Floats) -> Floats:
        """Rows × powers: the coefficients of ŷ − y, in the target's standard deviations."""
        fit = self.inference.fit
        misses = np.column_stack([fit.coefficients @ matrix for matrix in terms])
        misses[:, 0] -= targets
        misses /= self._unit
        return np.where(np.abs(misses) < _ROUNDING, 0.0, misses)

    def _band(self, terms: list[Floats], targets: Floats, own: Floats) -> Floats:
        """Rows × powers: the coefficients of (ŷ − y)² − t²·variance, which is negative where the band holds y."""
        inference, misses = self.inference, self._misses(terms, targets)
        t = inference.critical_t / self._unit
        if posterior := inference.posterior:
            errors = [t * posterior.root @ matrix for matrix in terms]
        else:
            errors = [t * inference.fit.residual_se * inference.fit.factorisation.orthonormal(each) for each in terms]
        band = np.zeros((len(targets), 2 * self.degree + 1))
        band[:, 0] = -((t * own) ** 2)
        for j, first in enumerate(errors):
            weighted = first if posterior else inference.covariance @ first
            for k, second in enumerate(errors):
                band[:, j + k] += misses[:, j] * misses[:, k] - np.einsum("ij,ij->j", weighted, second)
        return band

    @property
    def _unit(self) -> float:
        moments = self.inference.fit.moments
        return moments.target_spread or abs(moments.target_mean) or 1.0


def _degrees(polynomials: Floats) -> Ints:
    """0 for a polynomial with an undefined coefficient."""
    degrees = ((polynomials != 0) * np.arange(polynomials.shape[1])).max(axis=1)
    return np.where(np.isfinite(polynomials).all(axis=1), degrees, 0)


def _real_roots(polynomials: Floats) -> Floats:
    """For each row of ascending coefficients, its companion matrix's real eigenvalues in order, then NaN."""
    roots, degrees = np.full((len(polynomials), polynomials.shape[1] - 1), np.nan), _degrees(polynomials)
    for degree in np.unique(degrees[degrees > 0]):
        some = polynomials[degrees == degree]
        companions = np.tile(np.eye(degree, k=-1), (len(some), 1, 1))
        companions[:, 0] = np.nan_to_num(-some[:, degree - 1 :: -1] / some[:, [degree]])
        eigenvalues = np.linalg.eigvals(companions)
        roots[degrees == degree, :degree] = np.where(eigenvalues.imag == 0, eigenvalues.real, np.nan)
    return np.sort(roots, axis=1)


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)

"""All that least squares needs to know of the rows, from one pass over them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.model.design import Design
from engine.model.factorisation import SIZE_LIMIT, Factorisation, Moments, SumOfSquares
from engine.model.least_squares.cholesky import Elimination, eliminate, eliminate_factor
from engine.model.least_squares.gram import quick_gram, typical_values, unshifted
from engine.problems import Refusal
from engine.text.translation import _


@dataclass(frozen=True, eq=False)
class Summary:
    moments: Moments
    factorisation: Factorisation
    solution: Floats
    """The least-squares coefficients, with 0 for the terms that are not kept."""
    residual_squares: float

    @property
    def cost(self) -> SumOfSquares:
        return SumOfSquares(self.factorisation.factor, self.factorisation.effects, self.residual_squares)

    def squares_at(self, coefficients: Floats) -> float:
        """The weighted sum of squared residuals of any b: the least one plus ‖R·(b − solution)‖²."""
        with np.errstate(over="ignore", invalid="ignore"):
            miss = self.factorisation.factor @ (coefficients - self.solution)
            return self.residual_squares + float(miss @ miss)


def summarise(design: Design, rows: Ints | None = None) -> Summary:
    """Summarise the fitted rows, or those at the ascending positions `rows`."""
    rows = design.rows if rows is None else rows
    with np.errstate(all="ignore"):
        shifts = typical_values(design, rows)
        gram = quick_gram(design, rows, shifts)
    moments, norms = _moments(design, len(rows), gram, shifts)
    return _summary(design, moments, norms, eliminate(design, rows, gram, shifts, norms))


def summarise_factor(design: Design, factor: Floats, shifts: Floats) -> Summary | None:
    """Summarise the fitted rows from a factor of their [1, terms, target] − shifts; None if its digits are too few."""
    intercept = design.encoding.intercept
    moments, norms = _moments(design, len(design.rows), factor.T @ factor, shifts)
    found = eliminate_factor(unshifted(factor, shifts, intercept), norms[not intercept :])
    return _summary(design, moments, norms, found) if found else None


def _moments(design: Design, count: int, gram: Floats, shifts: Floats) -> tuple[Moments, Floats]:
    """With the norms of [1, terms, target]."""
    with np.errstate(all="ignore"):
        weight, offsets = gram[0, 0], gram[0] / gram[0, 0]
        means = shifts + offsets
        spreads = np.sqrt(np.maximum(np.diag(gram) / weight - offsets**2, 0))
        sizes = np.hypot(means, spreads)
    check_sizes(design, sizes, weight / count)
    spreads[spreads <= 4 * np.finfo(float).eps * sizes] = 0
    terms = slice(not design.encoding.intercept, -1)
    moments = Moments(count, float(weight), means[terms], spreads[terms], float(means[-1]), float(spreads[-1]))
    return moments, sizes * np.sqrt(weight)


def _summary(design: Design, moments: Moments, norms: Floats, found: Elimination) -> Summary:
    norms = norms[not design.encoding.intercept :]
    shares = np.abs(found.combinations) * norms[found.kept, None]
    solution = np.zeros(len(norms) - 1)
    solution[found.kept] = np.where(shares[:, -1] > 1e-24 * norms[-1], found.combinations[:, -1], 0)
    perfect = found.remainders[-1] <= np.finfo(float).eps * norms[-1]
    dropped = sorted(set(range(len(solution))) - set(found.kept.tolist()))
    dependencies = {term: found.kept[shares[:, term] > 1e-10 * norms[term]].tolist() for term in dropped}
    return Summary(
        moments,
        Factorisation(found.kept, found.factor[:, :-1], found.inverse, found.factor[:, -1], dependencies),
        solution,
        0.0 if perfect else float(found.remainders[-1] ** 2),
    )


def check_sizes(design: Design, sizes: Floats, mean_weight: float = 1.0) -> None:
    """`sizes` are those of [1, terms, target]."""

    def outside(values: Floats) -> Flags:
        return ~(values < SIZE_LIMIT) | (sizes > 0) & (values < 1 / SIZE_LIMIT)

    beyond = outside(sizes)
    with np.errstate(all="ignore"):
        weighted = outside(sizes * np.sqrt(mean_weight))
    if design.weights is not None and weighted.any():
        message = _("The values times the roots of their weights lie outside 1e-140…1e140. Use other units for either.")
        raise Refusal("out_of_range", message)
    if beyond.any():
        terms = np.flatnonzero(beyond[1:-1]) + design.encoding.intercept
        names = ", ".join(design.encoding.names[term] for term in terms) or _("the target")
        message = _("The values of {names} lie outside 1e-140…1e140, where their squares overflow. Use other units.")
        raise Refusal("out_of_range", message.format(names=names), design.encoding.columns_of(terms.tolist()))

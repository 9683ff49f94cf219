"""The exact answer written out with the user's numbers."""

from collections.abc import Iterator
from html import escape
from itertools import chain

import numpy as np

from engine.model.design import Design
from engine.model.factorisation import SumOfSquares
from engine.model.families.gaussian import LogNormal
from engine.model.families.generalised import Binomial, Poisson
from engine.model.fit import Fit
from engine.output.math_html import Typesetter, grid, heading, line, matrix_equation, remark
from engine.text.translation import _

_WIDEST_MATRIX = 6


def exact_working(design: Design, fit: Fit, digits: int) -> str:
    cost = fit.quadratic
    write = Typesetter(digits)
    if cost is None:
        return "".join(_likelihood_equations(design, fit, write))
    if fit.penalty != "none":
        text = _("The normal equation holds for plain least squares. Turn the penalty off to see it.")
        return heading(_("The normal equation")) + remark(text)
    parts = (
        _normal_equation(design, fit, cost, write),
        link_working(design, fit, "bᵀx"),
        whitening_remark(fit),
        _moments(design, fit, cost, write),
    )
    return "".join(chain(*parts))


def link_working(design: Design, fit: Fit, eta: str) -> Iterator[str]:
    """How the prediction h and the y of the formulas follow from the linear predictor and the target."""
    if isinstance(fit.family, Binomial):
        yield line(f"h(x) = 1 / (1 + exp(−{eta}))")
        yield remark(_("y is 1 for yes and 0 for no, and h is the probability of yes."))
    elif isinstance(fit.family, Poisson):
        exposure = design.encoding.exposure
        factor = "" if exposure is None else f"{escape(design.encoding.inputs[exposure].column_name)} × "
        yield line(f"h(x) = {factor}exp({eta})")
    elif isinstance(fit.family, LogNormal):
        yield remark(_("Here y is the natural logarithm of the target."))


def whitening_remark(fit: Fit) -> Iterator[str]:
    if fit.whitened:
        yield remark(
            _(
                "The rows are whitened: what earlier periods predict is subtracted from the target and from every "
                "term, the intercept too. The errors that remain are independent."
            )
        )


def _likelihood_equations(design: Design, fit: Fit, write: Typesetter) -> Iterator[str]:
    yield heading(_("The likelihood equations"))
    yield from link_working(design, fit, "bᵀx")
    if fit.penalty != "none":
        yield remark(_("These equations hold without a penalty. Turn it off to see them."))
        return
    weighted, variance = (
        "Xᵀ" if design.weights is None else "XᵀW",
        "h·(1 − h)" if isinstance(fit.family, Binomial) else "h",
    )
    yield line(f"{weighted}h = {weighted}y")
    yield remark(_("No formula solves them for b. Newton's method repeats this step until b stays as it is:"))
    yield line(f"b := b + ({weighted}VX)<sup>−1</sup>{weighted}(y − h), &nbsp; V = diag({variance})")
    if len(fit.free) > _WIDEST_MATRIX:
        yield remark(_("The matrices are written out for up to {count} terms.").format(count=_WIDEST_MATRIX))
        return
    root = np.linalg.inv(fit.factorisation.inverse)
    yield heading(_("Where it ends"))
    yield matrix_equation(f"{weighted}VX =", [[write.number(value) for value in row] for row in root.T @ root])
    yield matrix_equation("b =", [[write.result(value)] for value in fit.coefficients[fit.free]])
    yield _names(design, fit)


def _names(design: Design, fit: Fit) -> str:
    terms = enumerate(fit.free, not fit.intercept)
    return line(", &nbsp;".join(f"b<sub>{j}</sub>: {escape(design.encoding.labels[term])}" for j, term in terms))


def _normal_equation(design: Design, fit: Fit, cost: SumOfSquares, write: Typesetter) -> Iterator[str]:
    transposed = "Xᵀ" if design.weights is None else "XᵀW"
    yield heading(_("The normal equation"))
    yield line(f"{transposed}X·b = {transposed}y, &nbsp; b = ({transposed}X)<sup>−1</sup>{transposed}y")
    if len(fit.free) > _WIDEST_MATRIX:
        yield remark(_("The matrices are written out for up to {count} terms.").format(count=_WIDEST_MATRIX))
        return
    factor = cost.factor[:, fit.free]
    gram, right_side = (
        [[write.number(value) for value in row] for row in part]
        for part in (factor.T @ factor, (cost.effects @ factor)[:, None])
    )
    yield matrix_equation(f"{transposed}X =", gram)
    yield matrix_equation(
        f"{transposed}y =", right_side, "&nbsp; b =", [[write.result(value)] for value in fit.coefficients[fit.free]]
    )
    yield _names(design, fit)


def _moments(design: Design, fit: Fit, cost: SumOfSquares, write: Typesetter) -> Iterator[str]:
    terms, weight = fit.free[1:], fit.moments.weight
    if not fit.intercept or fit.whitened or len(terms) not in (1, 2):
        return
    root = cost.with_target[1:, [*terms, -1]]
    moments, slopes = root.T @ root / weight, fit.coefficients[terms]
    labels = [*(f"<sub>{j + 1}</sub>" for j in range(len(terms))), "<sub>y</sub>"]
    yield heading(_("From variances and covariances"))
    yield remark(_("Each s is a mean of products of deviations from the means: its divisor is m, not m − 1."))
    pairs = [(i, j) for i in range(len(terms)) for j in range(i, len(terms) + 1)]
    yield grid([f"s{labels[i]}{labels[j]} =", write.number(moments[i, j])] for i, j in pairs)
    s = {f"s{i}{j}": write.factor(float(value)) for (i, j), value in np.ndenumerate(moments)}
    if len(terms) == 1:
        yield line(
            "b<sub>1</sub> = s<sub>1y</sub> / s<sub>11</sub> = {s01} / {s00} = ".format(**s) + write.result(slopes[0])
        )
    else:
        determinant = (root[0, 0] * root[1, 1] / weight) ** 2
        yield line(
            "D = s<sub>11</sub>s<sub>22</sub> − s<sub>12</sub>² = {s00} × {s11} − {s01}² = ".format(**s)
            + write.number(determinant)
        )
        for own, other in ((0, 1), (1, 0)):
            formula = f"(s{labels[other] * 2}s{labels[own]}{labels[2]} − s<sub>12</sub>s{labels[other]}{labels[2]}) / D"
            numbers = f"({s[f's{other}{other}']} × {s[f's{own}2']} − {s['s01']} × {s[f's{other}2']}) / D"
            yield line(f"b{labels[own]} = {formula} = {numbers} = {write.result(slopes[own])}")
    formula = "".join(f" − b{label}·mean x{label}" for label in labels[:-1])
    numbers = "".join(
        f" − {write.factor(b)} × {write.factor(mean)}" for b, mean in zip(slopes, fit.moments.means[terms], strict=True)
    )
    numbers = write.number(fit.moments.target_mean) + numbers
    yield line(f"b<sub>0</sub> = mean y{formula} = {numbers} = {write.result(fit.coefficients[0])}")

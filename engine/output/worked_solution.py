"""The exact answer written out with the user's numbers."""

from collections.abc import Iterator
from html import escape

import numpy as np

from engine.model.design import Design
from engine.model.factorisation import SumOfSquares
from engine.model.fit import Fit
from engine.output.math_html import Typesetter, grid, heading, line, matrix_equation, remark
from engine.text.translation import _

_WIDEST_MATRIX = 6


def exact_working(design: Design, fit: Fit, digits: int) -> str:
    cost = fit.quadratic
    if cost is None or fit.penalty != "none":
        text = _("The normal equation holds for plain least squares. Turn the penalty off to see it.")
        return heading(_("The normal equation")) + remark(text)
    write = Typesetter(digits)
    return "".join([*_normal_equation(design, fit, cost, write), *_moments(design, fit, cost, write)])


def _normal_equation(design: Design, fit: Fit, cost: SumOfSquares, write: Typesetter) -> Iterator[str]:
    transposed = "Xᵀ" if design.weights is None else "XᵀW"
    yield heading(_("The normal equation"))
    yield line(f"{transposed}X·b = {transposed}y, &nbsp; b = ({transposed}X)<sup>−1</sup>{transposed}y")
    if len(fit.free) > _WIDEST_MATRIX:
        yield remark(_("The matrices are written out for up to {count} terms.").format(count=_WIDEST_MATRIX))
        return
    factor, first = cost.factor[:, fit.free], int(not fit.intercept)
    gram, right_side = (
        [[write.number(value) for value in row] for row in part]
        for part in (factor.T @ factor, (cost.effects @ factor)[:, None])
    )
    yield matrix_equation(f"{transposed}X =", gram)
    yield matrix_equation(
        f"{transposed}y =", right_side, "&nbsp; b =", [[write.result(value)] for value in fit.coefficients[fit.free]]
    )
    names = (f"b<sub>{first + j}</sub>: {escape(design.encoding.labels[term])}" for j, term in enumerate(fit.free))
    yield line(", &nbsp;".join(names))


def _moments(design: Design, fit: Fit, cost: SumOfSquares, write: Typesetter) -> Iterator[str]:
    terms, weight = fit.free[1:], fit.moments.weight
    if not fit.intercept or len(terms) not in (1, 2):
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

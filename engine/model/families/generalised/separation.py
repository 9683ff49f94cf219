"""Separation: a direction d of the coefficients in which some rows fit ever better, and none worse.

With s = 1 for a row that fits best at η = ∞ and −1 for one that does at −∞, that is s·x·d ≥ 0 in those rows, above 0
in some, and x·d = 0 in the others. The likelihood has a maximum unless there is such a d (Albert and Anderson, 1984).
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.model.design import Design
from engine.model.families.generalised.likelihood import Likelihood, not_converged
from engine.model.least_squares.summary import summarise
from engine.model.spec import ModelSpec
from engine.problems import Refusal, Remedy
from engine.text.format import listing, quoted
from engine.text.translation import _

_ROUNDING = 1e-9
"""Of x·d, in coordinates whose root mean square is 1."""
_COLUMNS_TRIED = 1, 2, 4, 8, 16, 32
_MOST_TRIED = 12


def refuse_pure_levels(family: Likelihood, design: Design, spec: ModelSpec) -> None:
    """The commonest case, which takes only counting: a level whose rows all have the same side."""
    encoding = design.encoding
    alone = [term.factors[0] for term in encoding.terms if len(term.factors) == 1]
    for index, source in enumerate(encoding.inputs):
        levels = source.level_labels
        # Each level must be free to move by itself.
        if len(levels) < 2 or sum(factor.input == index for factor in alone) + encoding.intercept < len(levels):
            continue
        codes, sides = design.inputs[index][design.rows].astype(np.intp), family.sides(design.target[design.rows])
        counts = np.bincount(codes, minlength=len(levels))
        pure = np.flatnonzero((np.abs(np.bincount(codes, sides, len(levels))) == counts) & (counts > 0))
        if len(pure):
            if spec.family == "logistic":
                message = _("Separation: in “{name}”, all the rows of {levels} have one outcome.")
            else:
                message = _("Separation: in “{name}”, all the counts of {levels} are 0.")
            names = listing(quoted([levels[level] for level in pure]))
            raise _refusal(
                message.format(name=source.label, levels=names), design, spec, {source.column: source.column_name}
            )


def refuse_separation(family: Likelihood, design: Design, spec: ModelSpec) -> None:
    shares = _separating(family, design, {source.column for source in design.encoding.inputs})
    if shares is None:
        return
    # The fewest columns that still separate: first those with the largest shares, then without each that is not needed.
    ranked = sorted(shares, key=lambda column: -shares[column])
    subsets = (ranked[:count] for count in _COLUMNS_TRIED if count < len(ranked))
    needed = next((some for some in subsets if _separating(family, design, some) is not None), ranked)
    for column in needed[::-1] if 1 < len(needed) <= _MOST_TRIED else ():
        if _separating(family, design, rest := [other for other in needed if other != column]) is not None:
            needed = rest
    columns = {source.column: source.column_name for source in design.encoding.inputs if source.column in needed}
    if spec.family == "logistic":
        message = _("Separation: {names} can tell the outcome of some or all rows without a miss.")
    else:
        message = _("Separation: {names} can single out rows whose counts are all 0.")
    raise _refusal(message.format(names=listing(quoted([*columns.values()]))), design, spec, columns)


def _separating(family: Likelihood, design: Design, columns: Collection[int]) -> dict[int, float] | None:
    """If the terms of these columns separate, how much each column has to do with it."""
    inputs = design.encoding.inputs
    terms = tuple(
        term for term in design.encoding.terms if all(inputs[f.input].column in columns for f in term.factors)
    )
    if not terms:
        return None
    design = replace(design, encoding=replace(design.encoding, terms=terms, exposure=None), weights=None)
    summary = summarise(design)
    basis = summary.factorisation
    transform = np.zeros((len(terms), len(basis.kept)))
    transform[basis.kept] = basis.inverse * np.sqrt(len(design.rows))
    direction = _direction(family, design, transform, summary.moments.sizes) if len(basis.kept) else None
    if direction is None:
        return None
    shares: dict[int, float] = {}
    for term, share in zip(terms, np.abs(direction) * summary.moments.spreads, strict=True):
        for column in (inputs[factor.input].column for factor in term.factors):
            shares[column] = shares.get(column, 0.0) + share
    return shares


def _direction(family: Likelihood, design: Design, transform: Floats, sizes: Floats) -> Floats | None:
    """Maximises Σ s·x·d within a box, by a linear programme that takes in only the rows that its solutions violate."""
    from scipy.optimize import linprog  # noqa: PLC0415 - It would slow the launch, and few fits need it.

    sides = family.sides(design.target[design.rows])
    gain = sum(design.sparse_rows(block).sums(family.sides(block.target)) for block in design.blocks()) @ transform
    rounding = max(_ROUNDING, 4 * np.finfo(float).eps * float((sizes @ np.abs(transform)).sum()))
    constraints, taken = np.empty((0, len(gain))), np.zeros(len(sides), bool)
    options: Any = {"primal_feasibility_tolerance": _ROUNDING / 10, "presolve": False}
    while True:
        found = linprog(
            -gain, constraints, np.full(len(constraints), rounding - _ROUNDING), bounds=(-1, 1), options=options
        )
        if found.x is None:
            raise not_converged()
        eta = design.predict(transform @ found.x, design.rows)
        if (sides * eta).max() < max(1e-5, 100 * rounding) and gain @ found.x < 0.5:
            return None
        violations = np.where(taken, 0, np.where(sides, -sides * eta, np.abs(eta)))
        worst = np.flatnonzero(violations > rounding)
        if not len(worst):
            return np.asarray(transform @ found.x) if np.abs(found.x).max() > 0.5 else None
        worst = worst[np.argsort(-violations[worst])]
        worst = np.union1d(worst[: 2 * len(gain)], worst[:: 1 + len(worst) // (20 + 2 * len(gain))])
        rows = design.matrix(design.block(design.rows[worst])).T @ transform
        constraints = np.vstack([constraints, rows[sides[worst] <= 0], -rows[sides[worst] >= 0]])
        taken[worst] = True


def with_ridge(spec: ModelSpec, rows: int) -> ModelSpec:
    """λ = 1/m is a standard normal prior on each θ. Cross-validation would take the weakest λ, as no row is missed."""
    return replace(spec, penalty="ridge", strength=float(f"{1 / rows:.2g}"))


def _refusal(message: str, design: Design, spec: ModelSpec, columns: dict[int, str]) -> Refusal:
    remedies = [Remedy(_("Use ridge"), with_ridge(spec, len(design.rows)))]
    if len(columns) <= 2:
        remedies += [Remedy(_("Leave out “{name}”").format(name=name), spec.without(c)) for c, name in columns.items()]
    advice = _(
        "Ever larger coefficients then fit ever better, so there are no estimates. A ridge penalty keeps them finite."
    )
    return Refusal("separation", f"{message} {advice}", tuple(columns.values()), tuple(remedies))

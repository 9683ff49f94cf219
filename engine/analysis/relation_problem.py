"""Telling the user that the target and its features are tied by arithmetic, which any model merely finds again."""

from collections.abc import Iterator

from engine.analysis.relations import Relation, exact_relation
from engine.model.design import Design
from engine.model.spec import ModelSpec
from engine.problems import Problem, Remedy, Severity
from engine.text.format import listing, quoted
from engine.text.translation import _

_MOST_SPELLED = 6


def relation_problem(target: str, spec: ModelSpec, design: Design) -> Iterator[Problem]:
    if not (relation := exact_relation(design)):
        return
    sources = [design.encoding.inputs[index] for index in relation.inputs]
    if any(source.of_time for source in sources):
        return
    names, columns = [source.name for source in sources], [source.column for source in sources]
    others = [column for column in spec.feature_columns if column not in columns]
    remedies = []
    if len(sources) == 2:  # The values cannot tell which of the three was calculated.
        remedies = [Remedy(_("Leave out “{name}”").format(name=s.name), spec.without(s.column)) for s in sources]
    if others:
        label = _("Leave out “{name}”").format(name=names[0]) if len(names) == 1 else _("Leave them all out")
        remedies.append(Remedy(label, spec.using(others)))
    message = _statement(relation, target, names)
    if others or len(names) > 1:
        message += " " + _("A close fit then says nothing about how well the target can be forecast.")
    severity: Severity = "warning" if others else "note"
    yield Problem("derived_target", message, (target, *names), severity, tuple(remedies))


def _statement(relation: Relation, target: str, names: list[str]) -> str:
    shape, terms = relation.shape, list(zip(quoted(names), relation.coefficients, strict=False))
    parts = {"target": target, "names": listing(quoted(names))}
    if shape == "sum" and min(relation.coefficients) < 0:
        if len(names) <= _MOST_SPELLED:
            signed = (f"{'+' if sign > 0 else '−'} {name}" for name, sign in sorted(terms, key=lambda t: -t[1]))
            return _("“{target}” is simply {formula}.").format(**parts, formula=" ".join(signed).removeprefix("+ "))
        shape = "linear"
    powers = (
        f"{'×' if power > 0 else '÷'} {name}{'' if abs(power) == 1 else f'^{abs(power):g}'}"
        for name, power in sorted(terms, key=lambda term: term[1] < 0)
    )
    return {
        "copy": _("“{target}” is simply a copy of {names}."),
        "sum": _("“{target}” is simply the sum of {names}."),
        "mean": _("“{target}” is simply the mean of {names}."),
        "linear": _("“{target}” is simply a linear function of {names}, up to rounding."),
        "product": _("“{target}” is simply a constant {formula}."),
        "logarithm": _("Of “{target}” and {names}, one is simply the logarithm of the other."),
        "ranges": _("Of “{target}” and {names}, one simply says in which range the other lies."),
    }[shape].format(**parts, formula=" ".join(powers))

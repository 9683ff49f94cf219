"""The models that a comparison is of, and their names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import Comparison, compare
from engine.data.table import Table
from engine.model.cross_validation import FOLDS
from engine.model.formula.writing import part_terms
from engine.model.spec import ModelSpec
from engine.text.format import figure, listing
from engine.text.translation import _

Rivals = Literal["pinned", "features", "degrees"]

_HIGHEST_DEGREE = 10
_MOST_NAMED = 6


def compare_rivals(which: Rivals, analysis: Analysis, pinned: Sequence[ModelSpec], folds: int = FOLDS) -> Comparison:
    """Pinned models are set against the current one, and listed by their numbers."""
    comparison = compare(analysis.table, rivals(which, analysis, pinned), folds)
    if which != "pinned":
        return comparison
    order, entries = side_by_side_order(analysis, pinned), {entry.spec: entry for entry in comparison.entries}
    return replace(comparison, entries=[entries[spec] for spec in order], reference=order.index(analysis.spec))


def side_by_side_order(current: Analysis, pinned: Sequence[ModelSpec]) -> list[ModelSpec]:
    """The pinned models, and then the current one unless it is among them. They are numbered in this order."""
    return [*dict.fromkeys([*(current.spec if current.is_of(spec) else spec for spec in pinned), current.spec])]


def rivals(which: Rivals, analysis: Analysis, pinned: Sequence[ModelSpec]) -> list[tuple[str, ModelSpec]]:
    """Named models to compare. The others are set against the first."""
    if which == "features":
        return _each_feature_alone(analysis)
    if which == "degrees":
        return _each_degree(analysis)
    specs, named = side_by_side_order(analysis, pinned), []
    same_errors = all(spec.with_errors_of(analysis.spec) == spec for spec in specs)
    for index, spec in enumerate(specs):
        notes = [_("current")] * (spec == analysis.spec)
        notes += _options(analysis.table, spec.with_errors("classic") if same_errors else spec)
        name = f"({index + 1}) {_short_formula(analysis.table, spec, specs[:index])}"
        named.append((f"{name} ({listing(notes, len(notes))})" if notes else name, spec))
    return sorted(named, key=lambda model: model[1] != analysis.spec)


def _each_feature_alone(analysis: Analysis) -> list[tuple[str, ModelSpec]]:
    spec, table = analysis.spec, analysis.table
    columns = spec.feature_columns
    models = [(_("all together"), spec)]
    if spec.time is not None and columns:
        models.append((_("time alone"), spec.using([])))
    if len(columns) > 1:
        models += [(table.column(column).name, spec.using([column])) for column in columns]
    return models


def _each_degree(analysis: Analysis) -> list[tuple[str, ModelSpec]]:
    """From 1 up, as far as the rows can support."""
    numeric = sum("degree" in source.options for source in analysis.design.encoding.inputs)
    others = len(analysis.design.encoding.terms) - sum(feature.degree for feature in analysis.spec.features)
    room = min(int(0.9 * analysis.fit.count) - 1, 150) - max(others, 0)
    degrees = range(1, max(2, min(_HIGHEST_DEGREE, room // max(numeric, 1))) + 1)
    return [(_("degree {degree}").format(degree=degree), analysis.spec.with_degree(degree)) for degree in degrees]


def _short_formula(table: Table, spec: ModelSpec, earlier: Sequence[ModelSpec]) -> str:
    """Long formulas would all read alike, so one that differs little from an earlier model says only how."""
    terms = _terms(table, spec)
    target = "" if spec.target is None else table.column(spec.target).name
    start, signed = (
        f"log({target}) ~" if spec.log_target else f"{target} ~",
        [f"+ {term}" for term in terms.values()] or ["1"],
    )
    signed[0] = signed[0].removeprefix("+ ")
    for number, other in reversed([*enumerate(earlier, 1)]):
        its = _terms(table, other)
        changes = [f"+ {terms[key]}" for key in terms if key not in its]
        changes += [f"− {its[key]}" for key in its if key not in terms]
        if (other.target, other.log_target) == (spec.target, spec.log_target) and len(changes) < len(signed):
            start, signed = f"= ({number})", changes
    if len(signed) <= _MOST_NAMED:
        return " ".join([start, *signed])
    return _("{items} and {count:,} more").format(items=" ".join([start, *signed[:3]]), count=len(signed) - 3)


def _terms(table: Table, spec: ModelSpec) -> dict[frozenset[str], str]:
    """By their factors, as a:b is b:a."""
    time = [] if spec.time is None else [f"time({table.column(spec.time).name})"]
    terms = time + [term for part in spec.parts for term in part_terms(table, part)]
    return {frozenset(term.split(":")): term for term in terms}


def cost_options(table: Table, spec: ModelSpec) -> list[str]:
    """The exposure, the weights and the penalty, in a few words each."""
    columns = (_("exposure {name}"), table.find(spec.exposure)), (_("weighted by {name}"), table.find(spec.weights))
    penalty = f"{_(spec.penalty)} {_('cv') if spec.strength is None else figure(spec.strength, 3)}"
    named = [text.format(name=column.name) for text, column in columns if column is not None]
    return named if spec.penalty == "none" else [*named, penalty]


def _options(table: Table, spec: ModelSpec) -> list[str]:
    cluster, lags = table.find(spec.cluster), spec.lags
    newey_west = _("Newey–West") if lags is None else _("Newey–West, lag {lags:,}").format(lags=lags)
    extras = {
        _("logistic"): spec.family == "logistic",
        _("Poisson"): spec.family == "poisson",
        _("holidays"): spec.holidays is not None,
        _("searched"): spec.searched,
        _("blanks filled"): spec.missing == "fill",
        _("products"): spec.interactions,
        _("no intercept"): not spec.intercept,
        **dict.fromkeys(cost_options(table, spec), True),
        spec.errors.upper(): spec.errors in ("hc1", "hc3") and not cluster,
        _("clustered by {name}").format(name=cluster and cluster.name): cluster is not None,
        newey_west: spec.errors == "newey-west",
    }
    return [text for text, applies in extras.items() if applies]

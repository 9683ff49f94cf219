"""The models that a comparison is of, and their names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from engine.analysis.analysis import Analysis
from engine.data.table import Table
from engine.model.spec import ModelSpec, factors_of
from engine.model.terms import basis_for
from engine.text.format import figure, listing
from engine.text.translation import _

Rivals = Literal["pinned", "features", "degrees"]

_HIGHEST_DEGREE = 10
_MOST_NAMED = 6
_LONGEST_NAME = 60


def rivals(which: Rivals, analysis: Analysis, pinned: Sequence[ModelSpec]) -> list[tuple[str, ModelSpec]]:
    """Named models to compare."""
    if which == "features":
        return _each_feature_alone(analysis)
    if which == "degrees":
        return _each_degree(analysis)
    current = _("now: {model}").format(model=model_name(analysis.table, analysis.spec))
    return [
        (current, analysis.spec),
        *((_pinned_name(analysis, spec), spec) for spec in pinned if not analysis.is_of(spec)),
    ]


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


def model_name(table: Table, spec: ModelSpec) -> str:
    parts = _titles(table, spec)
    features = listing(parts) if len(parts) <= _MOST_NAMED else _("{count:,} features").format(count=len(parts))
    target = "" if spec.target is None else table.column(spec.target).name
    target = f"log({target})" if spec.log_target else target
    return f"{target} ~ {features or 1}" + _options(table, spec)


def _pinned_name(analysis: Analysis, spec: ModelSpec) -> str:
    """Long lists of features would all read alike, so such a model is named by how it differs from the current."""
    now, its = _titles(analysis.table, analysis.spec), _titles(analysis.table, spec)
    added, dropped = [title for title in its if title not in now], [title for title in now if title not in its]
    name = model_name(analysis.table, spec)
    is_short = len(its) <= _MOST_NAMED and len(name) <= _LONGEST_NAME
    if (
        is_short
        or (spec.target, spec.log_target) != (analysis.spec.target, analysis.spec.log_target)
        or len(added + dropped) >= len(its)
    ):
        return name
    changes = [
        text.format(names=listing(titles, 3))
        for text, titles in ((_("with {names}"), added), (_("without {names}"), dropped))
        if titles
    ]
    return ("; ".join(changes) or _("the same features")) + _options(analysis.table, spec)


def _titles(table: Table, spec: ModelSpec) -> list[str]:
    time = [] if spec.time is None else [f"time({table.column(spec.time).name})"]
    return time + [":".join(basis_for(table, factor).title for factor in factors_of(part)) for part in spec.parts]


def cost_options(table: Table, spec: ModelSpec) -> list[str]:
    """The exposure, the weights and the penalty, in a few words each."""
    columns = (_("exposure {name}"), table.find(spec.exposure)), (_("weighted by {name}"), table.find(spec.weights))
    penalty = f"{_(spec.penalty)} {_('cv') if spec.strength is None else figure(spec.strength, 3)}"
    named = [text.format(name=column.name) for text, column in columns if column is not None]
    return named if spec.penalty == "none" else [*named, penalty]


def _options(table: Table, spec: ModelSpec) -> str:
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
        "HC3": spec.errors == "hc3" and not cluster,
        _("clustered by {name}").format(name=cluster and cluster.name): cluster is not None,
        newey_west: spec.errors == "newey-west",
    }
    notes = [text for text, applies in extras.items() if applies]
    return f" ({listing(notes)})" if notes else ""

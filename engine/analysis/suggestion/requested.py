"""The search that the command line and Python ask for."""

from functools import reduce
from typing import Any

from engine.analysis.suggestion.offer import Offer, check_searchable, taking
from engine.analysis.suggestion.search import suggest
from engine.data.table import Table
from engine.model.editing import requested_model
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.project.project import Project
from engine.text.option_names import with_options
from engine.text.translation import _

_CHOSEN_BY_THE_SEARCH = ("no_intercept", "degree", "interactions", "log", "penalty", "strength")


def requested_offer(
    project: Project, wanted: dict[str, Any], insist: list[str], bar: list[str]
) -> tuple[ModelSpec, Offer]:
    """The suggested model, and the search. `wanted` has the keywords of `requested_model`."""
    table, saved = project.table, project.model
    clashes = [name for name in _CHOSEN_BY_THE_SEARCH if wanted.get(name)]
    if clashes := clashes + ["missing"] * (wanted.get("missing") == "drop"):
        raise _chosen_by_search(clashes[0])
    try:
        spec = requested_model(table, saved, **wanted)
    except Refusal as refusal:
        if refusal.problem.code != "no_features":
            raise
        spec = requested_model(table, saved, features=[], **wanted)
    if any(table.named(name).id != spec.target for name in dict(wanted.get("reference") or ())):
        raise _chosen_by_search("reference")
    if saved is None and not {"time", "periods", "holidays", "formula"} & {*wanted}:
        spec = spec.without_time()  # It is only the default, which the search is asked to replace.
    check_searchable(spec)
    insisted, barred = (_columns(table, spec, names) for names in (insist, bar))
    if both := [column for column in insisted if column in barred]:
        name = table.column(both[0]).name
        raise Refusal("insisted_and_barred", _("“{name}” cannot be both insisted on and barred.").format(name=name))
    spec = reduce(ModelSpec.barring, barred, reduce(ModelSpec.insisting, insisted, spec))
    named = [*dict.fromkeys([*spec.feature_columns, *spec.insisted])] if {"features", "formula"} & {*wanted} else None
    found = suggest(table, spec, named, second=project.second.table if project.second else None)
    return taking(found.steps[-1], spec), Offer(table, spec, found)


def _chosen_by_search(option: str) -> Refusal:
    message = _("The search chooses the terms itself. Leave out {option}.")
    return Refusal("chosen_by_search", with_options(message.format(option="--" + option.replace("_", "-"))))


def _columns(table: Table, spec: ModelSpec, names: list[str]) -> list[int]:
    columns = [table.named(name).id for name in dict.fromkeys(names)]
    if spec.target in columns:
        message = _("“{name}” is the target, so it can be neither insisted on nor barred.")
        raise Refusal("target_is_feature", message.format(name=table.column(spec.target).name))
    return columns

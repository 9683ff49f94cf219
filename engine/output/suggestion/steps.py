"""The models on the way to the suggested one, as a table and as JSON."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from engine.analysis.suggestion.offer import Offer
from engine.analysis.suggestion.result import HeldOut
from engine.model.formula.writing import formula_of
from engine.model.shaping import terms_in_brief
from engine.model.spec import Feature, ModelSpec, factors_of
from engine.output.suggestion.sentences import offer_line, validation_note
from engine.text.format import listing, significant, with_note
from engine.text.glossary import explained
from engine.text.result_table import Cell, ResultTable, ThreeDigits
from engine.text.translation import _


def error_name(offer: Offer) -> str:
    return _("{measure} on new rows").format(measure=_("log-loss") if offer.asked.family == "logistic" else "RMSE")


def step_table(offer: Offer, spec: ModelSpec | None) -> ResultTable:
    """The row of `spec` is marked, if it has one."""
    steps, current = offer.suggestion.steps, offer.step_of(spec) if spec else None
    rows: list[list[Cell]] = []
    for step, (old, new) in zip(steps, pairwise([{}, *(_names(offer, step.spec) for step in steps)]), strict=True):
        added = [new[slot][1] for slot in sorted(new, key=old.__contains__) if new[slot] != old.get(slot)]
        dropped = [name for slot, (name, _form) in old.items() if slot not in new]
        change = listing(added, 2) or (_("the same features") if new else _("no features"))
        if dropped:
            change = _("{new}, without {old}").format(new=change, old=listing(dropped, 1))
        name = "▶ " * (step is current) + change
        if step.spec.penalty != "none":
            name = with_note(name, _(step.spec.penalty))
        rows.append([name, step.size, ThreeDigits(significant(step.error.figure, 3))])
    header = [_("added or changed"), _("size"), explained("validated", error_name(offer))]
    logged = offer.suggestion.spec.log_target
    return ResultTable(header, rows, _("Steps of the search, on a log target") if logged else _("Steps of the search"))


def suggestion_parts(offer: Offer, spec: ModelSpec) -> list[ResultTable | str]:
    return [offer_line(offer, spec), step_table(offer, spec), validation_note(offer.suggestion.validation)]


def suggestion_record(offer: Offer | None, spec: ModelSpec) -> dict[str, Any]:
    if offer is None:
        return {"searched": spec.searched}
    found, table, step = offer.suggestion, offer.table, offer.step_of(spec)
    steps = [
        {"formula": formula_of(table, each.spec), "size": each.size, **_errors(each.error)} for each in found.steps
    ]
    record = {
        "steps": steps,
        "before": {"formula": formula_of(table, offer.asked), **_errors(found.before)},
        "validation": vars(found.validation),
        "insisted": [table.column(column).name for column in spec.insisted],
        "barred": [table.column(column).name for column in spec.barred],
    }
    return {"searched": spec.searched, **_errors(step.error if step else HeldOut()), "suggestion": record}


def _names(offer: Offer, spec: ModelSpec) -> dict[object, tuple[str, str]]:
    """Of each part's columns, alone and with its form. Whole terms would be too long for a row."""
    names: dict[object, tuple[str, str]] = {}
    for part in spec.parts:
        name = " × ".join(offer.table.column(factor.column).name for factor in factors_of(part))
        form = ""
        if isinstance(part, Feature):
            form = terms_in_brief(offer.table, replace(spec, features=(part,), products=()), part.column)
        slot = tuple((factor.column, factor.season) for factor in factors_of(part))
        names[slot] = name, with_note(name, form) if form else name
    return names


def _errors(error: HeldOut) -> dict[str, float]:
    return {"validated_rmse": error.rmse, "validated_log_loss": error.log_loss}

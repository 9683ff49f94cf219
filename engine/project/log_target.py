"""Predicting the logarithm of the target, by way of a computed column."""

from dataclasses import replace

from engine.data.formula.syntax import reference
from engine.data.table import Table
from engine.model.spec import ModelSpec
from engine.problems import Refusal
from engine.project.edits import Edit, SetModel, Together
from engine.project.project import Project
from engine.project.shape_edits import compute, new_columns
from engine.text.translation import _


def predicting_the_logarithm(table: Table, spec: ModelSpec) -> Edit:
    assert spec.target is not None
    name = table.column(spec.target).name
    column = compute(table, None, f"log({name})", f"log({reference(name)})")
    return Together((column, SetModel(replace(spec, target=new_columns(table, 1)[0].id))))


def log_target_project(table: Table, spec: ModelSpec) -> Project:
    """The table and model after that edit. It is refused where it would blank a value of the target."""
    assert spec.target is not None
    target = table.column(spec.target)
    if not (target.values[target.present] > 0).all():
        message = _("“{name}” has values that are not above 0, which have no logarithm.")
        raise Refusal("no_logarithm", message.format(name=target.name), (target.name,))
    return predicting_the_logarithm(table, spec).apply(Project(table))[0]

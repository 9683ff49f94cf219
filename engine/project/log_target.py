"""Predicting the logarithm of the target, by way of a computed column."""

from dataclasses import replace

from engine.data.formula.syntax import reference
from engine.data.table import Table
from engine.model.spec import ModelSpec
from engine.project.edits import Edit, SetModel, Together
from engine.project.shape_edits import compute, new_columns


def predicting_the_logarithm(table: Table, spec: ModelSpec) -> Edit:
    assert spec.target is not None
    name = table.column(spec.target).name
    column = compute(table, None, f"log({name})", f"log({reference(name)})")
    return Together((column, SetModel(replace(spec, target=new_columns(table, 1)[0].id))))

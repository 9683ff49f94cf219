"""Predicting the logarithm of the target, by way of a computed column."""

from dataclasses import replace

from engine.data.arrangement import compute, new_columns
from engine.data.expression import reference
from engine.data.table import Table
from engine.edits import Edit, SetModel, Together
from engine.model.spec import ModelSpec


def predicting_the_logarithm(table: Table, spec: ModelSpec) -> Edit:
    assert spec.target is not None
    name = table.column(spec.target).name
    column = compute(table, None, f"log({name})", f"log({reference(name)})")
    return Together((column, SetModel(replace(spec, target=new_columns(table, 1)[0].id))))

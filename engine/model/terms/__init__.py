"""The kinds of term. Each is a subclass of `Basis`, and `basis_for` picks the one that a feature asks for."""

from engine.data.table import Table
from engine.model.spec import Feature
from engine.model.terms.basis import Basis
from engine.model.terms.category import Category
from engine.model.terms.powers import Powers


def basis_for(table: Table, feature: Feature) -> Basis:
    """It has yet to learn from the rows."""
    column = table.column(feature.column)
    if column.kind == "text":
        return Category(column.id, column.name, column.kind, reference=feature.reference)
    return Powers(column.id, column.name, column.kind, degree=feature.degree, log=feature.log)

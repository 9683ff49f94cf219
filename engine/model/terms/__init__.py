"""The kinds of term. A `Basis` is one way of reading a column, with all the functions of it that a model uses."""

from collections.abc import Sequence

from engine.data.table import Table
from engine.model.spec import Feature
from engine.model.terms.basis import Basis
from engine.model.terms.category import Category
from engine.model.terms.number import Number
from engine.model.terms.season import Season

Reading = tuple[int, int, bool, str | None]


def reading_of(table: Table, feature: Feature) -> Reading:
    """The column, the lag, whether it is a category, and the season. Features that agree in these share one basis."""
    return feature.column, feature.lag, feature.category or table.column(feature.column).kind == "text", feature.season


def basis_for(table: Table, feature: Feature, alike: Sequence[Feature] = (), fill: bool = False) -> Basis:
    """For this feature and those with the same reading. It has yet to learn from the rows."""
    column, kind = table.column(feature.column), Category if reading_of(table, feature)[2] else Number
    if feature.season:
        return Season(column.id, column.name, "number", (feature, *alike), fill)
    return kind(column.id, column.name, column.kind, (feature, *alike), fill)

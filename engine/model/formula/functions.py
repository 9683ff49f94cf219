"""What a name or a function in a formula stands for: one feature."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

from engine.data.column import Column
from engine.data.levels import folded
from engine.data.table import Table
from engine.model.formula.syntax import Node, bad_formula
from engine.model.spec import MOST_DEGREE, MOST_LAG, MOST_MARGIN, MOST_SPLINE, Feature
from engine.model.terms.category import BLANK, OTHER
from engine.model.terms.levels import levels_of
from engine.model.terms.season import SEASON_TITLES, no_dates, season_names
from engine.problems import Refusal
from engine.text.translation import _

FUNCTIONS = "log", "poly", "spline", "category", "lag", "clip", "offset", "time", *SEASON_TITLES
_OTHER_SPELLINGS = {
    "ln": "log",
    "ns": "spline",
    "c": "category",
    "factor": "category",
    "as.factor": "category",
    "relevel": "category",
    "l": "lag",
    "power": "pow",
}
_MODULE = re.compile(r"^(np|numpy|math|smf|sm\.formula|sm\.families)\.")


def function_of(node: Node) -> str:
    """A call's function in our own spelling. Other nodes have none."""
    name = _MODULE.sub("", folded(node.value)) if node.kind == "call" else ""
    return _OTHER_SPELLINGS.get(name, name)


def is_function(word: str) -> bool:
    return function_of(Node("call", word, word)) in (*FUNCTIONS, "i", "q")


def arguments(call: Node, *parameters: str, required: int = 1) -> list[Node | None]:
    """One for each parameter. A parameter lists the keywords by which it is known, with spaces between."""
    given: dict[int, Node] = {}
    for keyword, argument in sorted(zip(call.labels, call.parts, strict=True), key=lambda pair: not pair[0]):
        free = (i for i, known in enumerate(parameters) if i not in given and keyword in ("", *known.split()))
        if (place := next(free, None)) is None:
            raise no_argument(call, f"{keyword} = {argument.source}" if keyword else argument.source)
        given[place] = argument
    if not given.keys() >= set(range(required)):
        raise bad_formula(_("“{term}” lacks an argument.").format(term=call.source))
    return [given.get(place) for place in range(len(parameters))]


def only_argument(call: Node) -> Node:
    arguments(call, "x")
    return call.parts[0]


def whole_number(node: Node | None, within: Node, most: int) -> int:
    if node is None or node.kind != "number" or not (1 <= float(node.value) <= most and float(node.value).is_integer()):
        raise bad_formula(_("“{term}” needs a whole number from 1 to {most:,}.").format(term=within.source, most=most))
    return int(float(node.value))


def no_argument(call: Node, argument: str) -> Refusal:
    return bad_formula(_("{function}(…) cannot take “{argument}” here.").format(function=call.value, argument=argument))


def bad_time() -> Refusal:
    return bad_formula(_("The time is added once, and is one column: time(date)."))


def bad_offset() -> Refusal:
    return bad_formula(_("An offset is added once, and is the logarithm of one column: offset(log(exposure))."))


def no_term(node: Node | None) -> Refusal:
    message = _("“{term}” cannot be a term of a model. Make it a computed column, and name that.")
    return bad_formula(message.format(term=node.source if node else ""))


class Features:
    """Reads the features of one table."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._by_name = {column.name: column for column in table.columns}

    def column(self, name: str) -> Column:
        """Case and width do not matter, nor the dots that R puts for spaces and signs, if just one column fits."""
        if name in self._by_name:
            return self._by_name[name]
        alike = self._by_spelling.get(folded(name), [])
        return alike[0] if len(alike) == 1 else self._table.named(name)

    @cached_property
    def _by_spelling(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self._table.columns:
            for spelling in {folded(column.name), re.sub(r"\W", ".", folded(column.name))}:
                found.setdefault(spelling, []).append(column)
        return found

    def read(self, node: Node | None) -> Feature:
        if node is None or (node.kind not in ("name", "text", "call") and node.value != "^"):
            raise no_term(node)
        if node.kind == "call":
            return self._called(node)
        if node.kind == "operation":
            return self._power(node, node.parts)
        return Feature(self.column(node.value).id)

    def _called(self, call: Node) -> Feature:
        match function_of(call):
            case "i" | "q":
                return self.read(only_argument(call))
            case "log":
                inner = self._number(only_argument(call), call)
                if inner.log:
                    raise no_term(call)
                return replace(inner, log=True)
            case "clip":
                x, margin = arguments(call, "x", "margin")
                widths = whole_number(margin, call, MOST_MARGIN) if margin else 0
                return replace(self._number(x, call), clip=True, margin=widths)
            case "pow":
                return self._power(call, arguments(call, "x", "", required=2))
            case "poly":
                x, degree, raw = arguments(call, "x", "degree", "raw")
                if raw and raw.kind != "name":
                    raise no_term(call)
                return replace(self._number(x, call), degree=whole_number(degree, call, MOST_DEGREE))
            case "spline":
                x, terms = arguments(call, "x", "df")
                return replace(self._number(x, call), spline=whole_number(terms, call, MOST_SPLINE))
            case "offset":
                raise bad_offset()
            case "time":
                raise bad_time()
            case "category" | "month" | "quarter" | "weekday" | "hour":
                return self._category(call)
            case "lag":
                x, rows = arguments(call, "x", "k n")
                return lagged(self.read(x), rows, call)
            case shift if shift.endswith(".shift"):
                column = self.column(call.value[: -len(".shift")])
                return lagged(Feature(column.id), arguments(call, "periods", required=0)[0], call)
        message = _(
            "A model formula has no function “{name}”. The nearest are: {names}. "
            "For other calculations, add a computed column."
        )
        nearest = get_close_matches(function_of(call), FUNCTIONS, cutoff=0)
        raise Refusal("unknown_function", message.format(name=call.value, names=", ".join(nearest)))

    def _power(self, node: Node, parts: Sequence[Node | None]) -> Feature:
        if len(parts) != 2:
            raise no_term(node)
        power = whole_number(parts[1], node, MOST_DEGREE)
        return replace(self._number(parts[0], node), degree=power, lowest=power)

    def _number(self, node: Node | None, within: Node) -> Feature:
        """A feature that is one column of numbers, perhaps lagged, clipped or logged."""
        feature = self.read(node)
        if (column := self._table.column(feature.column)).kind == "text":
            message = _("“{name}” holds text, but “{term}” needs numbers.")
            raise Refusal("bad_formula", message.format(name=column.name, term=within.source), (column.name,))
        if feature != Feature(
            feature.column, log=feature.log, lag=feature.lag, clip=feature.clip, margin=feature.margin
        ):
            raise no_term(within)
        return feature

    def _category(self, call: Node) -> Feature:
        x, level, pool = arguments(call, "x", "ref reference", "pool")
        feature = self.read(x)
        if feature.log or feature.spline or feature.clip or feature.degree > 1:
            raise no_term(call)
        if level and function_of(level) == "treatment":
            level = arguments(level, "reference", required=0)[0]
        elif level and (level.kind, level.source) == ("name", "Treatment"):
            level = None
        column = self._table.column(feature.column)
        if season := next((name for name in SEASON_TITLES if name == function_of(call)), None):
            if column.kind != "date" or feature.category:
                raise no_term(call) if feature.category else no_dates(column.name, call.source)
            feature = replace(feature, season=season)
        levels = season_names(feature.season) if feature.season else levels_of(column) if level else ()
        if level and (level.kind not in ("text", "number") or level.value not in (*levels, BLANK, OTHER)):
            message = _("“{name}” is no category with a level “{level}”.")
            raise bad_formula(message.format(name=column.name, level=level.source.strip("\"'")))
        if pool:
            feature = replace(feature, pool=whole_number(pool, call, 10**9))
        return replace(feature, category=column.kind != "text", reference=level.value if level else feature.reference)


def lagged(feature: Feature, rows: Node | int | None, call: Node) -> Feature:
    lag = feature.lag + (whole_number(rows, call, MOST_LAG) if isinstance(rows, Node) else 1 if rows is None else rows)
    if lag > MOST_LAG:
        raise no_term(call)
    return replace(feature, lag=lag)

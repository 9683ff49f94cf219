"""From a formula to a model: its operators, its two sides, and the call of R or statsmodels around it."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import pairwise
from math import comb

from engine.data.calendar.holidays import country_code
from engine.data.column import Column
from engine.data.table import Table
from engine.model.default_model import default_features
from engine.model.formula.functions import (
    Features,
    arguments,
    bad_offset,
    bad_time,
    function_of,
    is_function,
    lagged,
    no_argument,
    no_term,
    only_argument,
    whole_number,
)
from engine.model.formula.syntax import Node, bad_formula, parse, too_large
from engine.model.formula.writing import all_pairs
from engine.model.spec import MOST_DEGREE, MOST_LAG, Errors, FamilyName, Feature, ModelSpec, Product
from engine.text.option_names import with_options
from engine.text.translation import _

MOST_TERMS = 10_000

_Term = tuple[Feature, ...]
"""A feature, or the factors of a product."""
_FITTING_CALLS: dict[str, FamilyName] = dict.fromkeys(("lm", "ols", "wls", "glm"), "linear")
_FITTING_CALLS |= {"logit": "logistic", "poisson": "poisson"}
_FAMILIES: dict[str, tuple[FamilyName, str]] = {
    "gaussian": ("linear", "identity"),
    "binomial": ("logistic", "logit"),
    "poisson": ("poisson", "log"),
    "quasipoisson": ("poisson", "log"),
}
"""With the one link that each has here."""
_FIT = re.compile(r"(?<=\))\s*\.fit\((.{0,500}?)\)(?:\.summary\(\))?\s*\Z", re.DOTALL)
_COV_TYPES: dict[str, Errors] = {"nonrobust": "classic", "hc1": "hc1", "hc3": "hc3"}


def read_formula(
    table: Table, spec: ModelSpec, text: str, taken: Collection[int] = ()
) -> tuple[ModelSpec, FamilyName | None]:
    """`spec` with the formula's target, terms, intercept and exposure; and the family, if the formula tells it.

    A dot in it leaves out the `taken` columns.
    """
    features = Features(table)
    if fitting := _FIT.search(text):
        text, spec = text[: fitting.start()], _with_cov_type(spec, fitting[1].strip())
    tree, family, offset = _tree(table, text), None, None
    if function_of(tree) == "summary":
        tree = only_argument(tree)
    if function_of(tree) in _FITTING_CALLS:
        call = tree
        formula, kind, data, weights, offset = arguments(call, "formula", "family", "data", "weights", "offset")
        if kind and not data and function_of(call) != "glm":
            kind, data = None, kind
        if data and data.kind != "name":
            raise no_argument(call, data.source)
        tree, family = formula or call, _family(kind) if kind else _FITTING_CALLS[function_of(call)]
        spec = replace(spec, weights=_plain_column(features, weights) if weights else None)
    if tree.kind == "text":
        tree = _tree(table, tree.value)
    if tree.kind != "operation" or tree.labels != ("", "~"):
        raise bad_formula(_("A formula has the target, one ~, and then the terms: price ~ area + age."))
    target = features.read(tree.parts[0])
    if target != Feature(target.column, log=target.log):
        raise bad_formula(_("Before the ~ stands one column, or its logarithm, such as log(price)."))
    # Only a logarithm that is typed, or taken away, overrules the choice of a model over time.
    auto_log = spec.auto_log if target.column == spec.target else True
    auto_log &= not target.log
    spec = spec if target.column == spec.target else replace(spec, target_reference=None)
    spec = replace(spec, target=target.column, log_target=target.log, exposure=None, intercept=True, auto_log=auto_log)
    if spec.weights == spec.target:
        spec = replace(spec, weights=None)
    spec = _RightSide(table, features, spec, taken).model(tree.parts[1], offset)
    return spec, family or (None if spec.exposure is None else "poisson")


def _with_cov_type(spec: ModelSpec, given: str) -> ModelSpec:
    """`given` is what stands in the brackets of statsmodels' `.fit()`."""
    if not given:
        return spec
    kind = re.fullmatch(r"cov_type\s*=\s*\W(\w+)\W(?:\s*,\s*use_t\s*=\s*true)?", given.lower())
    if not kind or kind[1] not in _COV_TYPES:
        message = _(
            "In .fit(…), only a cov_type of HC1, HC3 or nonrobust is understood, not “{given}”. "
            "Leave that out, and choose the standard errors separately (--errors, --cluster)."
        )
        raise bad_formula(with_options(message).format(given=given))
    return spec.with_errors(_COV_TYPES[kind[1]])


def _tree(table: Table, text: str) -> Node:
    """A column named “log(x)” needs its brackets, or the function could not be written."""
    return parse(text, (name for name in table.names if not is_function(name.partition("(")[0])))


def _family(node: Node) -> FamilyName:
    family, link = _FAMILIES.get(function_of(node) or node.value, (None, ""))
    if family is None or any(part.value != link for part in node.parts):
        message = _("“{family}” is not among the families: gaussian, binomial with the logit link, and poisson.")
        raise bad_formula(message.format(family=node.source))
    return family


def _plain_column(features: Features, node: Node, log: bool = False) -> int:
    feature = features.read(node)
    if feature != Feature(feature.column, log=log):
        raise bad_offset() if log else no_term(node)
    return feature.column


class _RightSide:
    def __init__(self, table: Table, features: Features, spec: ModelSpec, taken: Collection[int]) -> None:
        self._table, self._features, self._spec, self._taken = table, features, spec, taken
        self._crossed = False

    def model(self, side: Node, offset: Node | None) -> ModelSpec:
        signed = list(zip(side.labels, side.parts, strict=True)) if _is_sum(side) else [("", side)]
        offsets = [only_argument(part) for sign, part in signed if sign != "-" and function_of(part) == "offset"]
        for logarithm in filter(None, [offset, *offsets]):
            if self._spec.exposure is not None:
                raise bad_offset()
            self._spec = replace(self._spec, exposure=_plain_column(self._features, logarithm, log=True))
        self._read_time([part for sign, part in signed if sign != "-" and function_of(part) == "time"])
        roles = "offset", "time"
        terms = self._sum((sign, part) for sign, part in signed if sign == "-" or function_of(part) not in roles)
        if any(factor.column == self._spec.target and not factor.lag for term in terms for factor in term):
            name = self._table.column(self._spec.target or 0).name
            raise bad_formula(_("“{name}” is the target, so it can be a term only with a lag.").format(name=name))
        spec = replace(self._spec.with_parts(_parts(terms)), interactions=False)
        if self._crossed and comb(len(spec.features), 2) <= MOST_TERMS and spec.products == all_pairs(spec) != ():
            return replace(spec, products=(), interactions=True)
        return spec

    def _read_time(self, calls: list[Node]) -> None:
        if len(calls) > 1:
            raise bad_time()
        if not calls:
            self._spec = replace(self._spec.without_time(), log_target=self._spec.log_target, auto_log=True)
            return
        time, country = arguments(calls[0], "x", "holidays")
        assert time is not None
        holidays = country_code(country.value) if country else None
        self._spec = replace(self._spec, time=_plain_column(self._features, time), holidays=holidays)

    def _terms(self, node: Node) -> list[_Term]:
        if node.kind == "dot":
            usable = set(default_features(self._table, self._spec))
            usable |= {column.id for column in self._table.columns if _has_groups(column)}
            usable -= {self._spec.target, self._spec.exposure, self._spec.cluster, *self._taken}
            return [(Feature(column.id),) for column in self._table.columns if column.id in usable]
        if _is_sum(node):
            return self._sum(zip(node.labels, node.parts, strict=True))
        if node.kind == "operation" and node.value in "*/:":
            terms = self._terms(node.parts[0])
            for sign, part in zip(node.labels[1:], node.parts[1:], strict=True):
                terms = _combined(terms, sign, self._terms(part))
            return terms
        if (
            node.kind == "operation"
            and node.labels == ("", "^")
            and (_is_sum(node.parts[0]) or node.parts[0].kind == "dot")
        ):
            self._crossed = True
            terms = each = self._terms(node.parts[0])
            for _order in range(1, min(len(each), whole_number(node.parts[1], node, MOST_DEGREE))):
                terms = _distinct([*terms, *_combined(terms, ":", each)])
            return terms
        if function_of(node) == "i" and set(only_argument(node).labels) == {"", "*"}:
            return [self._multiplied(node)]
        if function_of(node) == "lag" and len(node.parts) == 2 and node.parts[1].labels == ("", ":"):
            first, last = (0 if end.value == "0" else whole_number(end, node, MOST_LAG) for end in node.parts[1].parts)
            feature = self._features.read(node.parts[0])
            return _distinct((lagged(feature, k, node),) for k in range(min(first, last), max(first, last) + 1))
        return [(self._features.read(node),)]

    def _sum(self, signed: Iterable[tuple[str, Node]]) -> list[_Term]:
        terms: dict[frozenset[Feature], _Term] = {}
        for sign, part in signed:
            if part.kind == "number" and float(part.value) in (-1, 0, 1):
                self._spec = replace(self._spec, intercept=(float(part.value) == 1) != (sign == "-"))
                continue
            for term in self._terms(part):
                if sign == "-":
                    terms.pop(frozenset(term), None)
                else:
                    terms.setdefault(frozenset(term), term)
            if len(terms) > MOST_TERMS:
                raise too_large()
        return list(terms.values())

    def _multiplied(self, call: Node) -> _Term:
        """Inside I(…) a star is arithmetic, so that x*x is the square."""
        powers: dict[Feature, int] = {}
        for factor in map(self._features.read, call.parts[0].parts):
            if factor.lowest < factor.degree or factor.spline:
                raise no_term(call)
            plain = replace(factor, degree=1, lowest=1)
            powers[plain] = powers.get(plain, 0) + factor.degree
        if max(powers.values()) > MOST_DEGREE:
            raise no_term(call)
        return tuple(replace(factor, degree=power, lowest=power) for factor, power in powers.items())


def _has_groups(column: Column) -> bool:
    """Texts that never repeat, going by the first rows, are names or ids."""
    texts = [*filter(None, column.head(1000).listed())] if (column.kind, column.role) == ("text", "data") else []
    return len(set(texts)) < len(texts)


def _is_sum(node: Node) -> bool:
    return node.kind == "operation" and node.value in "+-"


def _combined(left: list[_Term], sign: str, right: list[_Term]) -> list[_Term]:
    """a:b is the product, a*b is a + b + a:b, and a/b is a + a:b."""
    if len(left) * len(right) > 4 * MOST_TERMS:
        raise too_large()
    outer = [tuple(factor for term in left for factor in term)] if sign == "/" else left
    products = [tuple(dict.fromkeys(one + other)) for one in outer for other in right]
    return _distinct({":": [], "*": left + right, "/": left}[sign] + products)


def _distinct(terms: Iterable[_Term]) -> list[_Term]:
    """a:b is b:a."""
    found: dict[frozenset[Feature], _Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
        if len(found) > MOST_TERMS:
            raise too_large()
    return list(found.values())


def _parts(terms: list[_Term]) -> list[Feature | Product]:
    """Powers that follow each other, as in x + x^2, become one feature."""
    singly = _distinct(part for term in terms for part in (_each_power(term[0]) if len(term) == 1 else [term]))
    parts: list[_Term] = []
    for before, term in pairwise([(), *singly]):
        power = term[0].degree - 1
        if len(term) == 1 and power and before == (replace(term[0], degree=power, lowest=power),):
            parts[-1] = (replace(parts[-1][0], degree=power + 1),)
        else:
            parts.append(term)
    return [Product(part) if len(part) > 1 else part[0] for part in parts]


def _each_power(feature: Feature) -> list[_Term]:
    return [(replace(feature, degree=power, lowest=power),) for power in range(feature.lowest, feature.degree + 1)]

"""Which terms a model has, and in what order, given what has been learnt of each column."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec, as_factor, factors_of
from engine.model.terms import Reading, basis_for, reading_of
from engine.model.terms.basis import Basis
from engine.model.terms.category import BlankMark
from engine.problems import Refusal
from engine.text.translation import _

MOST_TERMS = 2000
INTERCEPT = "intercept"


@dataclass(frozen=True, order=True)
class Factor:
    """One function of one of an encoding's inputs."""

    input: int
    part: int


@dataclass(frozen=True)
class Term:
    name: str
    factors: tuple[Factor, ...] = ()
    """What is multiplied to give the term: nothing for the intercept."""


@dataclass(frozen=True)
class Part:
    """A feature or a product, as a formula has it."""

    name: str
    terms: tuple[int, ...]
    """Their places in the encoding, with that of the term that marks a filled feature's blanks."""
    features: tuple[Feature, ...]
    inputs: tuple[int, ...]
    """The one that each feature reads."""
    variables: tuple[frozenset[Hashable], ...]

    def contains(self, other: "Part") -> bool:
        """Whether this is a product of the other's features and more, which a type II test of the other leaves out."""
        return len(self.features) > len(other.features) and _within(other.variables, self.variables)


def inputs_for(table: Table, spec: ModelSpec) -> list[Basis]:
    """One for each way in which the model reads a column. A target that is not known is never filled in as a lag."""
    readings: dict[Reading, list[Feature]] = {}
    factors = [*(factor for each in spec.products for factor in each.factors), *_paired(spec)]
    for feature in dict.fromkeys([*spec.features, *factors]):
        readings.setdefault(reading_of(table, feature), []).append(feature)
    return [
        basis_for(table, first, others, spec.missing == "fill" and first.column != spec.target)
        for first, *others in readings.values()
    ]


@dataclass(frozen=True)
class _Planned:
    features: tuple[Feature, ...]
    paired: bool = False
    """Whether it is one of the products of all pairs of features."""


def lay_out(inputs: Sequence[Basis], spec: ModelSpec) -> tuple[tuple[Term, ...], tuple[Part, ...]]:
    """A term that an earlier part has is not repeated."""
    place_of = {f: k for k, basis in enumerate(inputs) if not isinstance(basis, BlankMark) for f in basis.features}
    marks = {place_of[basis.features[0]]: k for k, basis in enumerate(inputs) if isinstance(basis, BlankMark)}
    marks_alone = {place_of[feature] for feature in spec.features}
    variables: dict[Feature, frozenset[Hashable]]
    variables = {f: frozenset((k, each) for each in inputs[k].variables(f)) for f, k in place_of.items()}
    plan = [*_planned(spec, place_of)]
    chosen = _coded(plan, {f: inputs[k] for f, k in place_of.items()}, variables, spec.intercept)
    if (count := spec.intercept + len(marks) + sum(prod(map(len, each)) for each in chosen)) > MOST_TERMS:
        message = _("This model has {count:,} terms; the limit is {limit:,}. Use fewer features, powers or products.")
        raise Refusal("too_many_terms", message.format(count=count, limit=MOST_TERMS))

    terms: dict[tuple[Factor, ...], Term] = {(): Term(INTERCEPT)} if spec.intercept else {}
    parts = []
    for planned, functions in zip(plan, chosen, strict=True):
        features, start = planned.features, len(terms)
        places = tuple(place_of[feature] for feature in features)
        made = [tuple(map(Factor, places, each)) for each in product(*functions)]
        made += [(Factor(marks[k], 1),) for k in places if k in marks and (len(places) == 1 or k not in marks_alone)]
        for factors in made:
            name = "×".join(inputs[factor.input].name_of(factor.part) for factor in factors)
            terms.setdefault(tuple(sorted(factors)), Term(name, factors))
        if len(terms) > start or not made:
            name = ":".join(inputs[place_of[f]].title_of(_first_term(f) if planned.paired else f) for f in features)
            parts.append(
                Part(
                    name, tuple(range(start, len(terms))), features, places, tuple(map(variables.__getitem__, features))
                )
            )
    if not terms:
        raise Refusal("no_terms", _("The model is empty. Choose a feature, or allow an intercept."))
    return tuple(terms.values()), tuple(parts)


def _planned(spec: ModelSpec, place_of: dict[Feature, int]) -> Iterator[_Planned]:
    yield from (_Planned(factors_of(part)) for part in spec.parts)
    yield from (_Planned((a, b), True) for a, b in combinations(_paired(spec), 2) if place_of[a] != place_of[b])


def _paired(spec: ModelSpec) -> list[Feature]:
    """What the products of all pairs are made of. A spline gives its plain column, as the formula says."""
    return [as_factor(f) if f.spline else f for f in spec.features] if spec.interactions else []


def _first_term(feature: Feature) -> Feature:
    return Feature(feature.column, feature.lowest, feature.log, lowest=feature.lowest)


def _coded(
    plan: list[_Planned], bases: dict[Feature, Basis], variables: dict[Feature, frozenset[Hashable]], intercept: bool
) -> list[list[Sequence[int]]]:
    """The functions of each factor of each part, by R's rule.

    A category does without its reference level if the rest of its product is within an earlier part, counting the
    parts of fewer factors as earlier. Without an intercept, the first category that stands alone keeps all its levels.
    """
    chosen: list[list[Sequence[int]]] = [[] for _each in plan]
    has_constant, earlier = intercept, list[list[frozenset[Hashable]]]()
    for place in sorted(range(len(plan)), key=lambda place: len(plan[place].features)):
        features = plan[place].features
        own = [variables[feature] for feature in features]
        for k, feature in enumerate(features):
            basis, rest = bases[feature], own[:k] + own[k + 1 :]
            if plan[place].paired:
                chosen[place].append(basis.product_parts(feature))
            elif rest:
                chosen[place].append(basis.parts(feature, any(_within(rest, each) for each in earlier)))
            else:
                chosen[place].append(basis.parts(feature, has_constant))
                has_constant = has_constant or basis.sums_to_one
        earlier.append(own)
    return chosen


def _within(some: Sequence[frozenset[Hashable]], others: Sequence[frozenset[Hashable]]) -> bool:
    return all(any(each & other for other in others) for each in some)

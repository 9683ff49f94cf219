"""The search for a model. It is repeated without folds of the rows, so that its error allows for the search."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

import numpy as np

from engine.analysis.analysis import analyse
from engine.analysis.suggestion.candidates import candidates, without_samples
from engine.analysis.suggestion.forms import Forms, Part, slot_of
from engine.analysis.suggestion.given_model import error_of
from engine.analysis.suggestion.logarithm import logarithm_wins
from engine.analysis.suggestion.pool import Pool
from engine.analysis.suggestion.result import HeldOut, Step, Suggestion
from engine.analysis.suggestion.screening import promising_columns, promising_products
from engine.analysis.suggestion.searched_rows import SearchedRows
from engine.analysis.suggestion.stepwise import Stepwise
from engine.analysis.suggestion.validation import Searches, Tried
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.problems import Refusal
from engine.progress import standing_at

_FEWEST_ROWS = 6
_WIDE = 24
"""With more columns, only the promising ones are tried in all their forms."""
_CLOSE = 0.1
"""A close fit leaves at most this share of the variance."""
_PENALTY_PAYS, _PENALTY_PAYS_YES_OR_NO = 0.93, 0.97
"""The share of the loss that a penalised model must get below, as it is harder to read and has no tests."""
_ROWS_A_TERM, _ROWS_A_TERM_OF_MANY, _MANY_ROWS = 50, 5, 1000
"""With more for each term, no penalty pays."""
_STRONG = 25
"""A fall in the score that chance does not give."""
_STRENGTH_IF_SEPARATED = 1e-4


def suggest(
    table: Table,
    spec: ModelSpec,
    columns: Sequence[int] | None = None,
    keep: Callable[[Suggestion], None] | None = None,
    second: Table | None = None,
) -> Suggestion:
    """A model of `spec`'s target, from these columns or all usable ones. `keep` is given the best so far.

    `second` has more rows to forecast.
    """
    with standing_at(0):
        search = _Search(table, spec, columns, second)
    if len(search.sample.rows) < _FEWEST_ROWS or not np.ptp(search.sample.observed):
        return search.result([Step(search.plain.with_parts(search.insisted), HeldOut())])
    with standing_at(0.15):
        whole = search.on_all_rows()
    with standing_at(0.4):
        searches = Searches.of(whole)
        search.choose_features(searches.folds)
        search.retrace(searches.all)
        if keep:
            keep(search.suggestion(searches, shrink=False))
    with standing_at(0.65):
        search.choose_products(searches)
    with standing_at(0.85):
        return search.suggestion(searches, shrink=True)


def judged_again(found: Suggestion, table: Table, spec: ModelSpec, second: Table | None = None) -> Suggestion:
    """What `suggest` would give for this model, from what it gave for one with other terms. Nothing is searched."""
    return _Search(table, spec, None, second).result(found.steps)


class _Search:
    def __init__(self, table: Table, spec: ModelSpec, columns: Sequence[int] | None, second: Table | None) -> None:
        plain = replace(spec, features=(), products=(), interactions=False, intercept=True, log_target=False)
        whole, table = table, without_samples(table, spec)
        plain = replace(plain, missing="fill" if table is whole else "drop")
        self.plain = replace(plain, penalty="none", strength=None, searched=True)
        self.usable = candidates(table, spec, columns, second)
        self.sample = SearchedRows.of(table, self.plain, self.usable.columns, spec.columns)
        self.forms = Forms(table, self.sample, self.usable)
        self.columns = [column for column in self.usable.columns if self.forms.of(column)]
        self.simplest = [self.forms.of(column)[0] for column in self.columns]
        self.insisted = [feature for feature in self.simplest if feature.column in spec.insisted]
        self.before = error_of(spec, self.sample)
        self._pools: list[Pool] = []

    def result(self, steps: Iterable[Step]) -> Suggestion:
        return Suggestion(tuple(steps), self.before, self.sample.validation, self.usable.problems)

    def _start(self, log_target: bool) -> Stepwise:
        return Stepwise(self.sample, range(len(self.sample.slices)), log_target, len(self.columns))

    def on_all_rows(self) -> Stepwise:
        """With its features chosen: for the target or its logarithm, whichever forecasts better."""
        searches = [self._start(log) for log in ([False, True] if self.sample.may_take_logarithm else [False])]
        self.choose_features(searches)
        return searches[-1] if len(searches) > 1 and logarithm_wins(*searches) else searches[0]

    def choose_features(self, searches: Sequence[Stepwise]) -> None:
        every = self._forms_of(self.columns)
        if len(self.columns) <= _WIDE:
            self._improve(searches, [every] * len(searches))
            return
        self._improve(searches, [[*self.simplest, *(form for form in every if form.season)]] * len(searches))
        self._improve(searches, [self._forms_of(promising_columns(s, self.forms, self.columns)) for s in searches])

    def retrace(self, searches: Sequence[Stepwise]) -> None:
        """A wide table's curves come in a second pass, so the smaller models on the way there had none."""
        parts = [part for search in searches for part in search.model.parts]
        if len(self.columns) > _WIDE and not {*searches[0].model.parts} <= {*self.simplest}:
            pool = Pool(self.sample, self.forms, parts)
            for search in searches:
                search.retrace(pool, self.insisted)

    def choose_products(self, searches: Searches) -> None:
        """The folds need none if all the rows give none."""
        for some in ([searches.whole], searches.folds):
            self._improve(some, [promising_products(search, self.forms) for search in some])
            if all(isinstance(part, Feature) for part in searches.whole.model.parts):
                break

    def _forms_of(self, columns: Iterable[int]) -> list[Feature]:
        return [form for column in columns for form in self.forms.of(column)]

    def _improve(self, searches: Sequence[Stepwise], offers: Sequence[Sequence[Part]]) -> None:
        """Each search chooses only among what its own rows led to, though all share the sums of squares."""
        if any(offers):
            pool = self._pool([self.insisted, *offers, *(search.model.parts for search in searches)])
            for search, offer in zip(searches, offers, strict=True):
                if offer:
                    search.improve(pool, offer, self.insisted)

    def _pool(self, lists: Iterable[Sequence[Part]]) -> Pool:
        parts = dict.fromkeys(part for each in lists for part in each)
        if not (pool := next((pool for pool in self._pools if parts.keys() <= pool.place.keys()), None)):
            self._pools.append(pool := Pool(self.sample, self.forms, parts))
        return pool

    def suggestion(self, searches: Searches, shrink: bool) -> Suggestion:
        sample, path = self.sample, searches.path(len(self.insisted))
        unlogged = Searches.of(self._start(False)) if searches.whole.log_target else searches
        if not self.insisted:
            path[0] = unlogged.path(0)[0]
        # Only the folds can show that the later steps merely tell clusters or periods apart.
        best = min(path, key=attrgetter("loss"))
        if best.lead_over(path[-1]) > (2 if sample.validation.kind == "random" else 1):
            path = path[: path.index(best) + 1]
        if shrink and self._rows_are_few():
            kinds = [searches] if unlogged is searches else [searches, unlogged]
            pays = _PENALTY_PAYS_YES_OR_NO if self.plain.family == "logistic" else _PENALTY_PAYS
            rivals = (self._ridge(kind, searches.expected_loss(path[-1])) for kind in kinds)
            shrunk = min(filter(None, rivals), key=attrgetter("left_out_loss"), default=None)
            if shrunk and shrunk.loss < path[-1].loss and searches.loss_ratio(shrunk, path[-1]) < pays:
                path = [path[0], *(each for each in path[1:] if len(each.parts) < len(shrunk.parts)), shrunk]
        # Strong evidence from all the rows needs only that the tested ones agree, but for a few wild ones.
        strong = sample.validation.kind == "random" and searches.whole.evidence > _STRONG
        agree = strong and path[-1].error.figure < path[0].error.figure
        if not agree and path[-1].lead_over(path[0]) <= (0 if strong else 1.5):
            path = path[:1]
        close = bool(path[-1].loss < _CLOSE * sample.observed.var())
        steps = [Step(self._spec(each, close), each.error) for each in path]
        return self.result(self._estimable(steps) if sample.likelihood else steps)

    def _rows_are_few(self) -> bool:
        """For yes or no, it is those of the rarer outcome that count."""
        count, ones = len(self.sample.rows), self.sample.observed.sum()
        count = min(ones, count - ones) if self.plain.family == "logistic" else count
        terms = sum(len(self.forms.terms(feature)) for feature in self.simplest)
        return bool(count < terms * (_ROWS_A_TERM if count < _MANY_ROWS else _ROWS_A_TERM_OF_MANY))

    def _ridge(self, searches: Searches, to_beat: float) -> Tried | None:
        """Ridge regression on every column: a number in the form that the search gave it, and all else as it is."""
        widest = {slot_of(each): each for each in map(self.forms.widest, self.columns)}
        models = []
        for search in searches.all:
            own = (p for p in search.model.parts if isinstance(p, Feature) and (p.season or not p.pool))
            models.append(tuple((widest | {slot_of(part): part for part in own}).values()))
        return searches.ridge(self._pool(models), models, to_beat)

    def _spec(self, tried: Tried, close: bool) -> ModelSpec:
        parts = sorted(tried.parts, key=lambda part: not isinstance(part, Feature))
        spec = replace(self.plain, log_target=tried.log_target)
        spec = spec.with_parts(self.forms.clipped(parts, tried.log_target, close))
        return replace(spec, penalty="ridge", strength=tried.strength) if tried.strength else spec

    def _estimable(self, steps: list[Step]) -> list[Step]:
        """Where some rows are separated, only a penalty gives estimates."""
        for place, step in reversed([*enumerate(steps)]):
            if step.spec.penalty == "none" and step.spec.parts:
                with suppress(Refusal):
                    analyse(self.sample.table, step.spec)
                    break
                steps[place] = replace(step, spec=replace(step.spec, penalty="ridge", strength=_STRENGTH_IF_SEPARATED))
        return steps

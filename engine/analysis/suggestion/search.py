"""The search for a model. It is repeated without each fold of the rows, so that its error allows for the search."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.analysis import analyse
from engine.analysis.suggestion.candidates import candidates
from engine.analysis.suggestion.forms import Forms, Part, slot_of, standardised
from engine.analysis.suggestion.pool import Pool
from engine.analysis.suggestion.result import HeldOut, Step, Suggestion
from engine.analysis.suggestion.screening import promising_columns, promising_products
from engine.analysis.suggestion.searched_rows import Sample
from engine.analysis.suggestion.stepwise import Stepwise
from engine.arrays import Floats
from engine.data.table import Table
from engine.model.cross_validation import Folds
from engine.model.design import Design, build_design
from engine.model.families import family_of
from engine.model.families.generalised import GeneralisedFit
from engine.model.spec import Feature, ModelSpec
from engine.problems import Refusal
from engine.progress import standing_at

_WIDE = 24
"""With more columns, only the promising ones are tried in all their forms."""
_CLOSE = 0.1
"""A close fit leaves at most this share of the variance."""
_STRENGTHS = np.geomspace(10, 1e-6, 22)


def suggest(
    table: Table,
    spec: ModelSpec,
    columns: Sequence[int] | None = None,
    keep: Callable[[Suggestion], None] | None = None,
) -> Suggestion:
    """A model of `spec`'s target, from these columns or all usable ones. `keep` is given the best so far."""
    search = _Search(table, spec, columns)
    for stage in search.stages():
        if keep:
            keep(search.suggestion(stage, last=False))
    return search.suggestion(stage, last=True)


@dataclass(frozen=True, eq=False)
class _Tried:
    parts: tuple[Part, ...]
    eta: Floats
    """Of the tested rows, each from the search that did not see it."""
    strength: float = 0.0
    """Of a ridge penalty."""


class _Search:
    def __init__(self, table: Table, spec: ModelSpec, columns: Sequence[int] | None) -> None:
        self.table, self.spec = table, spec
        plain = replace(spec, features=(), products=(), interactions=False, intercept=True, log_target=False)
        self.plain = replace(plain, penalty="none", strength=None, missing="fill", searched=True)
        self.usable = candidates(table, spec, columns)
        self.sample = Sample.of(table, self.plain, self.usable.columns)
        self.forms = Forms(table, self.sample, self.usable)
        self.columns = [column for column in self.usable.columns if self.forms.of(column)]
        self.insisted = [self.forms.of(column)[0] for column in self.columns if column in spec.insisted]
        self.simplest = [self.forms.of(column)[0] for column in self.columns]
        self.seasons = [form for column in self.columns for form in self.forms.of(column) if form.season]
        self.before = self._error_before()

    def stages(self) -> Iterator[list[Stepwise]]:
        """After each, the search on all the rows and then those without a fold."""
        sample, count = self.sample, len(self.columns)
        logs = [False, True] if sample.positive and not sample.likelihood else [False]
        wholes = [Stepwise(sample, range(len(sample.slices)), log, count) for log in logs]
        self._pools: dict[int, Pool] = {}
        with standing_at(0.1):
            self._choose_features(wholes)
        whole = min(wholes, key=lambda search: search.score)
        folds = [Stepwise(sample, fitted, whole.log_target, count) for _test, fitted in sample.splits]
        with standing_at(0.3):
            self._choose_features(folds)
        yield (searches := [whole, *folds])
        with standing_at(0.6):
            self._choose_products(searches)

    def _choose_features(self, searches: list[Stepwise]) -> None:
        if len(self.columns) <= _WIDE:
            self._improve(searches, [self._forms_of(self.columns)] * len(searches))
            return
        self._improve(searches, [self.simplest + self.seasons] * len(searches))
        self._improve(searches, [self._forms_of(promising_columns(s, self.forms, self.columns)) for s in searches])

    def _choose_products(self, searches: list[Stepwise]) -> None:
        offers = []
        for search in searches:
            own = [part.column for part in search.model.parts if isinstance(part, Feature)]
            products = promising_products(search, self.forms)
            others = self.simplest if len(self.columns) <= _WIDE else []
            offers.append([*self._forms_of(own), *others, *products] if products else [])
        if any(offers):
            self._improve(searches, offers)

    def _forms_of(self, columns: Sequence[int]) -> list[Part]:
        return [form for column in columns for form in self.forms.of(column)]

    def _improve(self, searches: list[Stepwise], offers: Sequence[Sequence[Part]]) -> None:
        """Each search chooses only among what its own rows led to, though all share the sums of squares."""
        lists = [self.insisted, *offers, *(search.model.parts for search in searches)]
        parts = dict.fromkeys(part for each in lists for part in each)
        pool = next((pool for pool in self._pools.values() if parts.keys() <= pool.place.keys()), None)
        if pool is None:
            pool = self._pools[len(self._pools)] = Pool(self.sample, self.forms, parts)
        for search, offer in zip(searches, offers, strict=True):
            if offer:
                search.improve(pool, offer, self.insisted)

    def suggestion(self, searches: list[Stepwise], last: bool) -> Suggestion:
        sample, whole = self.sample, searches[0]
        sizes = range(len(self.insisted), len(whole.model.parts) + 1)
        path = [_Tried(whole.path[size].parts, self._held_out(searches[1:], size, size == sizes[-1])) for size in sizes]
        if not whole.model.parts:
            path = [_Tried((), self._held_out(searches[1:], 0, False))]
        losses = [sample.losses(each.eta, whole.log_target, sample.tested) for each in path]
        weights = sample.weights[sample.tested]
        best = int(np.argmin([weights @ each for each in losses]))
        if sample.lead(losses[best], losses[-1]) < 2 if sample.validation.kind == "random" else 1:
            best = len(path) - 1
        path, loss = path[: best + 1], losses[best]
        if last and self.columns:
            shrunk = self._shrunk(searches)
            its = sample.losses(shrunk.eta, whole.log_target, sample.tested)
            if sample.lead(its, loss) > 1 and weights @ its < 0.94 * (weights @ loss):
                path, loss = [*(each for each in path if len(each.parts) < len(shrunk.parts)), shrunk], its
        if sample.lead(loss, losses[0]) < 1:
            path = path[:1]
        close = bool(weights @ loss < _CLOSE * np.var(sample.observed) * weights.sum())
        steps = []
        for each in path:
            left_out = whole.held_near(whole.path.get(len(each.parts), whole.model).left_out)
            steps.append(
                Step(self._spec(each, whole.log_target, close), sample.error(each.eta, whole.log_target, left_out))
            )
        if sample.likelihood:
            steps = self._estimable(steps)
        return Suggestion(tuple(steps), self.before, sample.validation, self.usable.problems)

    def _held_out(self, folds: list[Stepwise], size: int, final: bool) -> Floats:
        models = (each.model if final else each.path[min(size, len(each.model.parts))] for each in folds)
        return self._tested(folds, [model.eta for model in models])

    def _tested(self, folds: list[Stepwise], etas: list[Floats]) -> Floats:
        """Each search's η in its held-out rows, kept near the fitted rows' as the clipping of its features would."""
        sample, found = self.sample, []
        reach = 3 if sample.folds.in_time_order else 0.1
        for (test, _fitted), search, eta in zip(sample.splits, folds, etas, strict=True):
            rows, rates = sample.slices[test], eta - sample.offset
            fitted = rates[..., search.weights > 0]
            low, high = fitted.min(axis=-1, keepdims=True), fitted.max(axis=-1, keepdims=True)
            margin = reach * (high - low)
            found.append(rates[..., rows].clip(low - margin, high + margin) + sample.offset[rows])
        return np.concatenate(found, axis=-1)

    def _shrunk(self, searches: list[Stepwise]) -> _Tried:
        """Ridge regression on every column, each in the form that the search gave it or else its simplest."""
        models = []
        widest = {slot_of(each): each for each in map(self.forms.widest, self.columns)}
        for search in searches:
            own = {slot_of(part): part for part in search.model.parts if isinstance(part, Feature)}
            own = {slot: part for slot, part in own.items() if part.season or not self.forms.is_category(part)}
            models.append(tuple((widest | own).values()))
        parts = dict.fromkeys(part for model in models for part in model)
        pool = next((pool for pool in self._pools.values() if parts.keys() <= pool.place.keys()), None)
        pool, etas = pool or Pool(self.sample, self.forms, parts), []
        for search, model in zip(searches[1:], models[1:], strict=True):
            terms = pool.terms_of(pool.place[part] for part in model)[1:]
            gram, moments, _squares = search.system(pool)
            means = gram[0, terms] / gram[0, 0]
            values, vectors = np.linalg.eigh(gram[terms[:, None], terms] - gram[0, 0] * np.outer(means, means))
            rotated = (moments[terms] - means * moments[0]) @ vectors
            slopes = rotated / (values.clip(0) + _STRENGTHS[:, None] * search.weights.sum()) @ vectors.T
            intercepts = moments[0] / gram[0, 0] - slopes @ means
            etas.append(search.eta_of(slopes, pool.matrix[terms]) + intercepts[:, None])
        sample, tested = self.sample, self._tested(searches[1:], etas)
        best = int(
            (sample.losses(tested, searches[0].log_target, sample.tested) @ sample.weights[sample.tested]).argmin()
        )
        return _Tried(models[0], tested[best], float(f"{_STRENGTHS[best]:.2g}"))

    def _spec(self, tried: _Tried, log_target: bool, close: bool) -> ModelSpec:
        parts = sorted(tried.parts, key=lambda part: not isinstance(part, Feature))
        spec = replace(self.plain, log_target=log_target).with_parts(self.forms.guarded(parts, log_target, close))
        return replace(spec, penalty="ridge", strength=tried.strength) if tried.strength else spec

    def _estimable(self, steps: list[Step]) -> list[Step]:
        """Where some rows are separated, only a penalty gives estimates."""
        for place in reversed(range(len(steps))):
            if (spec := steps[place].spec).penalty == "none":
                with suppress(Refusal):
                    analyse(self.sample.table, spec)
                    break
                steps[place] = replace(steps[place], spec=replace(spec, penalty="ridge", strength=1e-4))
        return steps

    def _error_before(self) -> HeldOut:
        sample, spec = self.sample, self.spec
        with suppress(Refusal):
            design = build_design(sample.table, spec)
            folds = Folds([rows[design.used[rows]] for rows in sample.folds.rows], sample.folds.in_time_order)
            if len(folds.rows) > 1 and all(map(len, folds.rows)):
                if spec.family == "linear" and spec.penalty == "none" and spec.intercept:
                    return HeldOut(_quick_rmse(design, folds, spec.log_target))
                fit = family_of(spec).fit(design, spec)
                if not isinstance(fit, GeneralisedFit):
                    return HeldOut(fit.validated_rmse(design, folds))
                deviance, rmse = fit.validated(design, folds)
                return HeldOut(rmse, deviance / 2) if spec.family == "logistic" else HeldOut(rmse)
        return HeldOut()


def _quick_rmse(design: Design, folds: Folds, log_target: bool) -> float:
    """By the normal equations, which give the few digits that are quoted in a tenth of an exact fit's time."""
    block = design.block(np.concatenate(folds.rows))
    weights = np.ones(len(block)) if block.weights is None else block.weights / block.weights.mean()
    matrix, mean = design.matrix(block), block.target.mean()
    matrix[1:] = standardised(matrix[1:])
    parts = np.split(np.arange(len(block)), np.cumsum([*map(len, folds.rows)])[:-1])
    rooted = np.vstack([matrix, block.target - mean]) * np.sqrt(weights)
    grams, squares, weight = [(some := rooted[:, rows]) @ some.T for rows in parts], 0.0, 0.0
    for test, fitted in folds.splits():
        gram, rows = np.sum([grams[fold] for fold in fitted], axis=0), parts[test]
        steady = gram[:-1, :-1] + 1e-11 * gram[0, 0] * np.eye(len(matrix))
        pair = np.array([mean + np.linalg.solve(steady, gram[-1, :-1]) @ matrix[:, rows], block.target[rows]])
        squares += weights[rows] @ np.subtract(*(np.exp(pair) if log_target else pair)) ** 2
        weight += weights[rows].sum()
    return float(np.sqrt(squares / weight))

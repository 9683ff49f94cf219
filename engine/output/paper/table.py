"""What the table holds: a column for each model, with its estimates, errors and stars."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import floor, isfinite, log10

from engine.analysis.analysis import Analysis, analyse
from engine.model.spec import ModelSpec
from engine.model.terms.basis import Basis
from engine.model.terms.layout import Part
from engine.output.suggestion.sentences import search_caveat
from engine.problems import Refusal
from engine.progress import standing_at
from engine.text.format import UNDEFINED, figure
from engine.text.result_table import ResultTable, Typeset
from engine.text.translation import _

STAR_LEVELS = (0.05, 0.01, 0.001)
_MOST_LEVELS_SHOWN = 6

Row = Sequence[str]


@dataclass(frozen=True)
class Estimate:
    value: str
    error: str = ""
    stars: int = 0


class Starred(Typeset):
    """A figure that may end in stars."""


@dataclass(frozen=True)
class PaperTable:
    """Rules stand between its three blocks of rows."""

    head: Sequence[Row]
    body: Sequence[Row]
    foot: Sequence[Row]
    notes: Sequence[str]

    @classmethod
    def of(cls, models: Sequence[Analysis], notes: Iterable[str] = ()) -> PaperTable:
        targets = (f"log({model.target.name})" if model.spec.log_target else model.target.name for model in models)
        head = [["", *(f"({number + 1})" for number in range(len(models)))], ["", *targets]]
        return cls(head, [*_term_rows(models)], [*_summary_rows(models)], [*_notes(models), *notes])

    def as_result(self) -> ResultTable:
        rows = [[name, *map(Typeset, cells)] for name, *cells in (*self.head[1:], *self.body, *self.foot)]
        return ResultTable(self.head[0], rows, _("Models side by side"), unbroken=True)

    def parts(self) -> list[ResultTable | str]:
        return [self.as_result(), *self.notes]


def pinned_table(current: Analysis, pinned: Sequence[ModelSpec]) -> PaperTable:
    """The pinned models in their order, and then the current one. Each is fitted to all the rows that it can use."""
    specs = dict.fromkeys([*(current.spec if current.is_of(spec) else spec for spec in pinned), current.spec])
    models, notes = [], []
    for index, spec in enumerate(specs):
        try:
            with standing_at(index / len(specs)):
                models.append(current if spec == current.spec else analyse(current.table, spec))
        except Refusal as refusal:
            notes.append(_("A pinned model is left out: {reason}").format(reason=refusal))
    return PaperTable.of(models, notes)


def _term_rows(models: Sequence[Analysis]) -> Iterator[Row]:
    """In the order in which they first appear, with the intercept last."""
    columns = [_estimates(model) for model in models]
    names = sorted(dict.fromkeys(name for column in columns for name in column), key=lambda name: name is None)
    for name in names:
        cells = [column.get(name, Estimate("")) for column in columns]
        yield [_("intercept") if name is None else name, *(Starred(cell.value + "*" * cell.stars) for cell in cells)]
        if any(cell.error for cell in cells):
            yield ["", *(Starred(cell.error) for cell in cells)]


def _estimates(model: Analysis) -> dict[str | None, Estimate]:
    """By the term's name, or None for the intercept."""
    hidden, inference = {term for part in _many_levelled(model) for term in part.terms}, model.inference
    encoding = model.design.encoding
    columns = zip(encoding.terms, encoding.labels, model.estimates, inference.std_errors, inference.p, strict=True)
    return {
        label if term.factors else None: _estimate(value, error, p)
        for place, (term, label, value, error, p) in enumerate(columns)
        if place not in hidden
    }


def _estimate(value: float, error: float, p: float) -> Estimate:
    """The error has three significant digits, and the estimate as many decimals."""
    if not error > 0:
        return Estimate(figure(value, 4))
    decimals, stars = max(0, 2 - floor(log10(error))), sum(int(p < level) for level in STAR_LEVELS)
    if decimals > 7 or max(abs(value), error) >= 1e12:
        return Estimate(figure(value, 4), f"({figure(error, 3)})", stars)
    return Estimate(_fixed(value, decimals), f"({_fixed(error, decimals)})", stars)


def _fixed(value: float, decimals: int = 3) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "−") if isfinite(value) else UNDEFINED


def _many_levelled(model: Analysis) -> list[Part]:
    """The categories that get one line: those of many levels, and the clusters, whose levels have no true errors."""
    encoding = model.design.encoding

    def is_long(source: Basis) -> bool:
        return len(source.levels) > (0 if source.column == model.spec.cluster else _MOST_LEVELS_SHOWN)

    return [part for part in encoding.parts if any(is_long(encoding.inputs[k]) for k in part.inputs)]


def _summary_rows(models: Sequence[Analysis]) -> Iterator[Row]:
    shown = [{part.name for part in model.design.encoding.parts} for model in models]
    for name in dict.fromkeys(part.name for model in models for part in _many_levelled(model)):
        yield [name, *(_("Yes") if name in names else _("No") for names in shown)]
    columns = [_summary(model) for model in models]
    for name in columns[0]:
        if any(cells := [column[name] for column in columns]):
            yield [name, *cells]


def _summary(model: Analysis) -> dict[str, str]:
    """Every model has every key, with an empty text where it does not apply."""
    fit, spec, estimator = model.fit, model.spec, model.inference.estimator
    linear, penalised = spec.family == "linear", fit.penalty != "none"
    weights, exposure = (column.name if (column := model.table.find(k)) else "" for k in (spec.weights, spec.exposure))
    return {
        "N": f"{fit.count:,}",
        _("R²"): _fixed(fit.r_squared) if linear and fit.intercept and not fit.whitened else "",
        _("R² (uncentred)"): _fixed(fit.r_squared) if linear and not fit.intercept else "",
        _("adjusted R²"): _fixed(fit.adjusted_r_squared) if linear and not (penalised or fit.whitened) else "",
        _("pseudo R² (deviance)"): "" if linear else _fixed(model.deviances.explained),
        _("log-likelihood"): "" if linear else _fixed(model.inference.log_likelihood, 1),
        _("family"): {"linear": "", "logistic": _("logistic"), "poisson": _("Poisson")}[spec.family],
        _("exposure"): exposure,
        _("weights"): weights,
        _("penalty"): f"{_(fit.penalty)} {figure(fit.strength, 3)}" if penalised else "",
        _("standard errors"): UNDEFINED if model.inference.undefined else _kind_of_errors(model),
        _("clusters"): f"{count:,}" if (count := estimator.details.get("clusters")) else "",
    }


def _kind_of_errors(model: Analysis) -> str:
    estimator = model.inference.estimator
    scaled = model.spec.family == "poisson" and not estimator.robust and model.fit.residual_se > 1
    return _("quasi-Poisson") if scaled else estimator.brief


def _notes(models: Sequence[Analysis]) -> Iterator[str]:
    stars = ", ".join(f"{'*' * (count + 1)} p < {level}" for count, level in enumerate(STAR_LEVELS))
    yield _("Standard errors are in parentheses. {stars}.").format(stars=stars)
    if searched := [f"({number})" for number, model in enumerate(models, 1) if model.spec.searched]:
        yield " ".join([*searched, search_caveat()])
    if over_time := [f"({number})" for number, model in enumerate(models, 1) if model.series]:
        yield " ".join([*over_time, _("Fitted over time, by generalised least squares.")])
    for number, model in enumerate(models, 1):
        if model.inference.undefined:
            yield f"({number}) {model.inference.undefined.message}"
    if any(model.spec.family != "linear" for model in models):
        yield _("Logistic and Poisson coefficients are logarithms of odds or rate ratios.")
    references: dict[tuple[str, str], list[str]] = {}
    for number, model in enumerate(models, 1):
        encoding = model.design.encoding
        hidden = {encoding.inputs[part.inputs[0]].name for part in _many_levelled(model) if len(part.inputs) == 1}
        for name, level in encoding.references.items():
            if name not in hidden:
                references.setdefault((name, level), []).append(f"({number})")
    for (name, level), numbers in references.items():
        note = _("The levels of “{name}” are measured from “{level}”.").format(name=name, level=level)
        yield " ".join([*numbers, note]) if sum(other == name for other, _level in references) > 1 else note

"""What the table holds: a column for each model, with its estimates, errors and stars."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import floor, inf, isfinite, log10

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.rivals import side_by_side_order
from engine.model.omissions import rows_left_out
from engine.model.spec import ModelSpec
from engine.model.terms.basis import Basis
from engine.model.terms.layout import Part
from engine.output.suggestion.sentences import search_caveat
from engine.problems import Refusal
from engine.progress import standing_at
from engine.text.format import UNDEFINED, figure
from engine.text.result_table import DecimalAligned, ResultTable, Typeset
from engine.text.translation import _

STAR_LEVELS = (0.05, 0.01, 0.001)
_MOST_LEVELS_SHOWN, _MOST_DECIMALS = 6, 7

Row = Sequence[str]


@dataclass(frozen=True)
class Estimate:
    label: str
    value: float
    error: float
    p: float

    def decimals(self, digits: int) -> int:
        """Those that give the error so many significant digits. Without one, the value gets two more."""
        size = self.error if self.error > 0 else abs(self.value) / 100
        return max(0, digits - 1 - floor(log10(size))) if 0 < size < inf else 0

    def texts(self, decimals: int) -> tuple[str, str]:
        """The value with its stars, and the error in parentheses."""
        if decimals > _MOST_DECIMALS or max(abs(self.value), self.error) >= 1e12:
            value, error = figure(self.value, 4), figure(self.error, 3)
        else:
            value, error = _fixed(self.value, decimals), _fixed(self.error, decimals)
        stars = "*" * sum(self.p < level for level in STAR_LEVELS)
        return (value + stars, f"({error})") if self.error > 0 else (value, "")


@dataclass(frozen=True)
class PaperTable:
    """Rules stand between its three blocks of rows."""

    head: Sequence[Row]
    body: Sequence[Row]
    foot: Sequence[Row]
    notes: Sequence[str]
    remarks: Sequence[str] = ()
    """For the author, on the models and rows that are left out. They are shown beside the table, and not saved."""

    @classmethod
    def of(cls, models: Sequence[Analysis], refused: Mapping[int, Refusal] | None = None) -> PaperTable:
        """The columns are numbered from 1, skipping the numbers of the `refused` models."""
        refused = refused or {}
        numbers = (f"({number})" for number in range(1, len(models) + len(refused) + 1) if number not in refused)
        numbered = dict(zip(numbers, models, strict=True))
        names = (model.outcome if model.spec.target_reference else model.target.name for model in models)
        targets = (f"log({name})" if model.spec.log_target else name for model, name in zip(models, names, strict=True))
        body = [*zip(*_term_columns(models), strict=True)]
        head = [["", *numbered], ["", *targets]]
        return cls(head, body, [*_summary_rows(models)], [*_notes(numbered)], _remarks(numbered, refused))

    def as_result(self) -> ResultTable:
        targets, *foot = ([name, *map(Typeset, cells)] for name, *cells in (self.head[1], *self.foot))
        return ResultTable(self.head[0], [targets, *self.body, *foot], _("Models side by side"), unbroken=True)

    def parts(self) -> list[ResultTable | str]:
        return [self.as_result(), *self.notes, *self.remarks]


def pinned_table(current: Analysis, pinned: Sequence[ModelSpec]) -> PaperTable:
    """Each model is fitted to all the rows that it can use, and has the number that it has in a comparison."""
    specs, models, refused = side_by_side_order(current, pinned), [], {}
    for index, spec in enumerate(specs):
        try:
            with standing_at(index / len(specs)):
                models.append(current if spec == current.spec else analyse(current.table, spec))
        except Refusal as refusal:
            refused[index + 1] = refusal
    return PaperTable.of(models, refused)


def _remarks(models: dict[str, Analysis], refused: Mapping[int, Refusal]) -> list[str]:
    """Each is said once, after the numbers of the models that it holds for."""
    numbers: dict[str, list[str]] = {}
    for place, refusal in refused.items():
        numbers.setdefault(_("Not in the table: {reason}").format(reason=refusal), []).append(f"({place})")
    for number, model in models.items():
        for problem in rows_left_out(model.table, model.spec, model.design, model.samples):
            numbers.setdefault(problem.message, []).append(number)
    return [" ".join([*those, remark]) for remark, those in numbers.items()]


def _term_columns(models: Sequence[Analysis]) -> list[Sequence[str]]:
    """The terms' names and each model's figures, in the order of first appearance, with the intercept last.

    All rows have the decimals that give a typical error three digits, unless theirs would get under two or over five.
    """
    terms: dict[tuple[str, ...], dict[int, Estimate]] = {}
    for place, model in enumerate(models):
        for factors, estimate in _estimates(model):
            terms.setdefault(factors, {})[place] = estimate
    needs = sorted(max(each.decimals(3) for each in row.values()) for row in terms.values())
    rows = []
    for factors in sorted(terms, key=lambda factors: not factors):
        row = terms[factors]
        least = max(each.decimals(2) for each in row.values())
        decimals = max(
            least, min(needs[(len(needs) - 1) // 2], _MOST_DECIMALS, max(each.decimals(5) for each in row.values()))
        )
        cells = (row[place].texts(decimals) if place in row else ("", "") for place in range(len(models)))
        values, errors = zip(*cells, strict=True)
        rows += [(row[min(row)].label, *values), *[("", *errors)] * any(errors)]
    columns = [*zip(*rows, strict=True)]
    return [*columns[:1], *map(DecimalAligned.together, columns[1:])]


def _estimates(model: Analysis) -> Iterator[tuple[tuple[str, ...], Estimate]]:
    """Each with the sorted names of its term's factors, as a×b is b×a."""
    hidden, inference = {term for part in _many_levelled(model) for term in part.terms}, model.inference
    encoding = model.design.encoding
    figures = (each.tolist() for each in (model.estimates, inference.std_errors, inference.p))
    for place, estimate in enumerate(map(Estimate, encoding.labels, *figures)):
        if place not in hidden:
            factors = encoding.terms[place].factors
            yield tuple(sorted(encoding.inputs[each.input].label_of(each.part) for each in factors)), estimate


def _fixed(value: float, decimals: int = 3) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "−") if isfinite(value) else UNDEFINED


def _many_levelled(model: Analysis) -> list[Part]:
    """The categories that get one line: those of many levels, and the clusters, whose levels have no true errors."""
    encoding = model.design.encoding

    def is_long(source: Basis) -> bool:
        return len(source.levels) > (0 if source.column == model.spec.cluster else _MOST_LEVELS_SHOWN)

    return [part for part in encoding.parts if any(is_long(encoding.inputs[k]) for k in part.inputs)]


def _summary_rows(models: Sequence[Analysis]) -> Iterator[Row]:
    def factors(part: Part) -> frozenset[str]:
        return frozenset(part.name.split(":"))

    shown = [{*map(factors, model.design.encoding.parts)} for model in models]
    for key, name in {factors(part): part.name for model in models for part in _many_levelled(model)}.items():
        yield [name, *(_("Yes") if key in keys else _("No") for keys in shown)]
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
        _("clusters"): f"{clusters:,}" if (clusters := estimator.details.get("clusters")) else "",
    }


def _kind_of_errors(model: Analysis) -> str:
    estimator = model.inference.estimator
    scaled = model.spec.family == "poisson" and not estimator.robust and model.fit.residual_se > 1
    return _("quasi-Poisson") if scaled else estimator.brief


def _notes(models: dict[str, Analysis]) -> Iterator[str]:
    stars = ", ".join(f"{'*' * many} p < {level}" for many, level in enumerate(STAR_LEVELS, 1))
    yield _("Standard errors are in parentheses. {stars}.").format(stars=stars)
    if searched := [number for number, model in models.items() if model.spec.searched]:
        yield " ".join([*searched, search_caveat()])
    if over_time := [number for number, model in models.items() if model.series]:
        yield " ".join([*over_time, _("Fitted over time, by generalised least squares.")])
    for number, model in models.items():
        if model.inference.undefined:
            yield f"{number} {model.inference.undefined.message}"
    if any(model.spec.family != "linear" for model in models.values()):
        yield _("Logistic and Poisson coefficients are logarithms of odds or rate ratios.")
    references: dict[tuple[str, str], list[str]] = {}
    for number, model in models.items():
        encoding = model.design.encoding
        hidden = {encoding.inputs[part.inputs[0]].name for part in _many_levelled(model) if len(part.inputs) == 1}
        for name, level in encoding.references.items():
            if name not in hidden:
                references.setdefault((name, level), []).append(number)
    for (name, level), numbers in references.items():
        note = _("The levels of “{name}” are measured from “{level}”.").format(name=name, level=level)
        yield " ".join([*numbers, note]) if sum(other == name for other, _level in references) > 1 else note

"""Which columns a search may take, and why it may not take the others."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.row_samples import sampled
from engine.analysis.suggestion.labels import gives_the_answer, holds_names_of_people, is_mostly_new
from engine.analysis.suggestion.leaks import Evidence
from engine.analysis.suggestion.result import COMPUTED
from engine.arrays import Floats, Ints
from engine.data.column import Column
from engine.data.table import Table
from engine.model.default_model import no_measurement, standards_column, unknown_beforehand
from engine.model.spec import Feature, ModelSpec
from engine.model.target import as_numbers
from engine.model.terms.levels import holds_codes
from engine.model.terms.season import seasons_in
from engine.problems import Problem, Refusal, Remedy
from engine.project.second_file import counterpart
from engine.text.translation import _

_SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class Candidates:
    columns: tuple[int, ...]
    """Numbers, texts and dates, in the table's order. The insisted ones are among them."""
    codes: frozenset[int]
    """The numbers among them that stand for categories."""
    seasons: tuple[Feature, ...]
    """Those that the dates among them can show."""
    passed_over: dict[int, str]
    """Each other column but the target, with the reason."""
    problems: tuple[Problem, ...]
    """A note for each column that was passed over for how it goes with the target, and a question for each in doubt."""


def candidates(
    table: Table, spec: ModelSpec, columns: Collection[int] | None = None, second: Table | None = None
) -> Candidates:
    """Among these columns or all. The user's insisting overrules everything but a column's role in the model.

    `second` has more rows to forecast.
    """
    if spec.target is None:
        raise Refusal("no_target", _("Choose the column to predict."))
    target = as_numbers(table, spec, table.column(spec.target))
    asked = [c for c in table.columns if c.id != target.id and (columns is None or c.id in (*columns, *spec.insisted))]
    roles = {spec.weights: _("the weights"), spec.exposure: _("the exposure"), spec.cluster: _("the clusters")}
    known = unknown_beforehand(table, spec) | dict.fromkeys(spec.barred, _("barred"))
    fitted = np.flatnonzero(table.active & target.present)
    sample, rows = sampled(table.with_column(target), fitted, _SAMPLE_ROWS)
    codes = frozenset(column.id for column in asked if holds_codes(table, column))

    def reason(column: Column) -> str | None:
        if column.id in roles or column.id in spec.insisted:
            return roles.get(column.id)
        label = None if column.id in codes else no_measurement(table, column)
        return known.get(column.id) or label or _unusable(column, sample.column(column.id), rows)

    def whole(column: int) -> tuple[Floats, Floats]:
        both = fitted[table.column(column).present[fitted]]
        return table.column(column).values[both], target.values[both]

    reasons = {column.id: why for column in asked if (why := reason(column))}
    left = [column.id for column in asked if column.id not in reasons]
    # A rate gives the count away only together with the exposure.
    beside = [column for column in (spec.weights, spec.exposure) if column is not None]
    judged = [column for column in map(sample.column, [*left, *beside]) if column.kind != "date"]
    observed = sample.column(target.id).values[rows]
    computed: dict[int, str] = {}
    doubtful: list[int] = []
    if judged and len(rows) > 2:
        with np.errstate(all="ignore"):
            evidence = Evidence.of(observed, judged, rows)
            computed = evidence.computed({*spec.insisted, *beside}, whole)
            doubtful = evidence.too_good({*left} - {*computed, *spec.insisted}, spec.family == "logistic")
    misleading: dict[int, str] = {}
    blank = np.flatnonzero(table.included & ~target.present)
    for column in (table.column(each) for each in left if each not in (*computed, *spec.insisted)):
        has_levels = column.kind == "text" or column.id in codes
        if gives_the_answer(sample.column(column.id), rows, observed, has_levels):
            misleading[column.id] = _("it gives the answer away")
        elif has_levels and _is_new_in_forecasts(table, column, fitted, blank, second):
            misleading[column.id] = _("most rows to forecast have a level that no fitted row has")
    left = [column for column in left if column not in computed and column not in misleading]
    dates = [column for column in map(sample.column, left) if column.kind == "date"]
    seasons = (Feature(date.id, season=season) for date in dates for season in seasons_in(date.values[rows]))
    problems = (
        *(_question(table, spec, column) for column in doubtful if column in left),
        *_notes(table, spec, "misleading_column", misleading),
        *_notes(table, spec, COMPUTED, computed),
    )
    return Candidates(tuple(left), codes.intersection(left), tuple(seasons), reasons | computed | misleading, problems)


def without_samples(table: Table, spec: ModelSpec) -> Table:
    """A calibration's samples are new rows, so their readings are blanked. Any other table is returned as it is."""
    if (standards := standards_column(table, spec)) is None or spec.target is None:
        return table
    target = table.column(spec.target)
    return table.with_column(replace(target, values=np.where(standards.present, target.values, np.nan)))


def _is_new_in_forecasts(table: Table, column: Column, fitted: Ints, blank: Ints, second: Table | None) -> bool:
    if second is not None and (other := counterpart(table, second, column)) and other.kind == column.kind:
        return is_mostly_new(column, fitted, other, np.flatnonzero(second.included))
    return is_mostly_new(column, fitted, column, blank)


def _unusable(column: Column, sample: Column, rows: Ints) -> str | None:
    if column.doubt:
        return _("can be read in two ways")
    if not (count := np.count_nonzero(sample.present[rows])):
        return _("mostly empty")
    if column.kind == "text":
        levels = np.count_nonzero(np.bincount(sample.levels[0][rows] + 1)[1:])
        if levels > max(2, 0.68 * count) or holds_names_of_people(sample):
            return _("names or free text")
    else:
        levels = 1 + (np.ptp(sample.values[rows]) != 0)
    return _("the same in every row") if levels == 1 and count == len(rows) and sample is column else None


def _question(table: Table, spec: ModelSpec, column: int) -> Problem:
    name = table.column(column).name
    message = _(
        "“{name}” predicts the target almost perfectly. Is it known beforehand? "
        "If it is recorded afterwards or worked out from the target, bar it."
    )
    remedy = Remedy(_("Bar “{name}”").format(name=name), spec.without_terms_of(column).barring(column))
    brief = _("“{name}” predicts too well to be true.").format(name=name)
    return Problem("too_good", message.format(name=name), (name,), remedies=(remedy,), brief=brief)


def _notes(table: Table, spec: ModelSpec, code: str, reasons: dict[int, str]) -> Iterator[Problem]:
    for column, reason in reasons.items():
        name = table.column(column).name
        message = _("The search passed over “{name}”: {reason}.").format(name=name, reason=reason)
        remedy = Remedy(_("Insist on “{name}”").format(name=name), spec.insisting(column))
        yield Problem(code, message, (name,), "note", (remedy,))

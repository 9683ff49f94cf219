"""The one list of result sections, from which the text, the JSON, the report and the window's pages are made."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.analysis.coach import headline, shortfall
from engine.analysis.findings import all_clear, findings, unused_dates
from engine.analysis.prediction.matching import about
from engine.analysis.prediction.predictions import Predictions
from engine.model.default_model import target_reason
from engine.model.formula.writing import formula_of
from engine.output import classification, explanation, records
from engine.output.descent_tables import descent_table
from engine.output.over_time.backtest import backtest_sentences, backtest_table
from engine.output.over_time.components import components
from engine.output.over_time.totals import total_in_words
from engine.output.predictions import feature_table, mean_limits_note, prediction_table, replicates_note
from engine.output.records import Record
from engine.output.results import Results
from engine.output.statistics.coefficients import (
    coefficient_parts,
    coefficient_problems,
    coefficient_record,
    term_notes,
)
from engine.output.statistics.fit import anova_table, fit_table, residual_test_table, vif_table
from engine.output.statistics.part_tests import part_test_table
from engine.output.statistics.sampling import made_up_note, sampling_parts, sampling_problems, sampling_record
from engine.output.suggestion.steps import suggestion_parts, suggestion_record
from engine.output.validation.comparison import comparison_notes, comparison_table, path_table, validation_notes
from engine.output.validation.held_out import held_out_parts, held_out_record
from engine.output.validation.learning_curve import learning_curve_parts, learning_curve_record
from engine.problems import Problem
from engine.text.format import figure, in_sequence, listing
from engine.text.result_table import ResultTable
from engine.text.translation import _

Group = Literal[
    "data",
    "descent",
    "findings",
    "effects",
    "explain",
    "tests",
    "sampling",
    "predict",
    "backtest",
    "classify",
    "check",
    "compare",
    "search",
]
"""A page of the report or the window names the groups that it shows."""
Part = ResultTable | str
"""A table, or a note in plain text."""

_TERMS_ACROSS_A_PAGE = 4


@dataclass(frozen=True)
class Section:
    """Each function is called only by an output that needs its result."""

    group: Group
    applies: Callable[[Results], object] = lambda _results: True
    parts: Callable[[Results], Iterable[Part]] = lambda _results: ()
    problems: Callable[[Results], Iterable[Problem | None]] = lambda _results: ()
    record: Callable[[Results], Record] = lambda _results: {}
    otherwise: Callable[[Results], Record] = lambda _results: {}
    """The keys that the JSON has even where the section does not apply."""


def parts_of(results: Results, *groups: Group) -> list[Part]:
    """The tables and notes of these groups, or of all. A table without rows is left out."""
    parts = (part for section in _applying(results, groups) for part in section.parts(results))
    return [part for part in parts if isinstance(part, str) or part.rows]


def problems_of(results: Results, *groups: Group) -> list[Problem]:
    return [problem for section in _applying(results, groups) for problem in section.problems(results) if problem]


def record_of(results: Results) -> Record:
    record: Record = {}
    for section in SECTIONS:
        record |= section.record(results) if section.applies(results) else section.otherwise(results)
    return record


def _applying(results: Results, groups: tuple[Group, ...]) -> Iterator[Section]:
    return (section for section in SECTIONS if (not groups or section.group in groups) and section.applies(results))


def _data(results: Results) -> Iterator[Part]:
    table, used = results.analysis.table, results.analysis.spec.columns
    reasons = {column: f" ({reason})" for column, reason in records.why_unused(table, results.analysis.spec).items()}
    if results.generator:
        yield made_up_note(results.generator)
    yield _("Formula: {formula}").format(formula=formula_of(table, results.analysis.spec))
    if reason := target_reason(table, results.analysis.spec):
        yield reason
    unused = [column.name + reasons.get(column.id, "") for column in table.columns if column.id not in used]
    if unused and not results.features_named:
        yield _("Passed over: {names}").format(names=listing(unused, most=20))
    if len(excluded := np.flatnonzero(~table.included)):
        yield _("Excluded rows: {rows}").format(rows=listing(excluded + 1, most=20))
    if results.analysis.held_out:
        yield _("Held-out rows: {rows}").format(rows=listing(np.flatnonzero(table.held_out) + 1, most=20))
    if table.filter:
        yield _("Rows are used only where {condition}").format(condition=table.filter)
    yield from (f"{column.name} = {column.formula}" for column in table.columns if column.formula)


def _descent(results: Results) -> Iterator[Part]:
    run = results.run
    assert run is not None
    yield descent_table(results.analysis, run.fit)
    yield _("{outcome}, with α = {alpha} and cost {cost}.").format(
        outcome=headline(run), alpha=figure(run.setup.alpha, 4), cost=figure(run.cost)
    )


def _effects(results: Results) -> Iterator[Part]:
    yield from (component.sentence for component in components(results.analysis))
    yield from explanation.sentences(results.analysis)
    yield explanation.effect_table(results.analysis)


def _has_anova(results: Results) -> bool:
    """Its F assumes least squares on independent rows."""
    spec = results.analysis.spec
    independent = spec.cluster is None and spec.time is None and spec.errors != "newey-west"
    return results.at_optimum and results.fit.penalty == "none" and spec.family == "linear" and independent


def _predictions(results: Results, predictions: Predictions | Problem | None) -> Iterator[Part]:
    if isinstance(predictions, Predictions):
        predictions = predictions.by_sample
        if results.analysis.series and results.layout != "paged":
            yield from total_in_words(predictions)
            yield in_sequence(backtest_sentences(results.analysis))
        yield (table := prediction_table(predictions, results.most_forecasts, results.with_mean_limits))
        yield from [*mean_limits_note(table, results.analysis), *replicates_note(predictions)]
        yield from _prediction_notes(results, predictions)
        if results.layout == "paged":
            yield feature_table(predictions, results.most_forecasts)


def _prediction_notes(results: Results, predictions: Predictions) -> Iterator[str]:
    if (count := len(predictions.rows)) > results.most_forecasts:
        yield results.shortened_note(results.most_forecasts, count)
    if predictions.second is None:
        yield from (problem.message for problem in unused_dates(results.analysis))


def _backtest(results: Results) -> Iterator[Part]:
    """Its sentences stand above the forecasts, if there are any."""
    yield backtest_table(results.analysis)
    if not len(results.predictions.rows):
        yield in_sequence(backtest_sentences(results.analysis))


def _second_problems(results: Results) -> list[Problem]:
    """Each names the file, as they stand among those of the fitted table."""
    found = results.second_predictions
    if not isinstance(found, Predictions) or found.second is None:
        return [found] if isinstance(found, Problem) else []
    return [replace(problem, message=about(found.second, problem.message)) for problem in found.problems]


def _variance_inflation(results: Results) -> list[Part]:
    """On paper, a long list is cut to its largest."""
    count, most = len(results.analysis.design.encoding.feature_terms), 20
    if results.layout != "paged" or count <= 2 * most:
        return [vif_table(results.analysis)]
    note = _("The largest {shown:,} of {count:,}.").format(shown=most, count=count)
    return [vif_table(results.analysis, most), note]


def _comparison(results: Results) -> list[Part]:
    assert results.comparison is not None
    return [comparison_table(results.comparison), *comparison_notes(results.comparison)]


def _path(results: Results) -> Iterator[Part]:
    """On paper, every fifth strength and the best, a few terms to a table."""
    path = results.analysis.path
    table, best = path_table(results.analysis, path), path.errors.argmin()
    if results.layout == "paged":
        table = replace(table, rows=[row for index, row in enumerate(table.rows) if index % 5 == 0 or index == best])
        for start in range(2, len(table.header), _TERMS_ACROSS_A_PAGE):
            yield table.part(slice(start, start + _TERMS_ACROSS_A_PAGE), table.title, leading=2)
    else:
        yield table
    yield from validation_notes(path.ordered_by)


SECTIONS = [
    Section(
        "data",
        parts=_data,
        problems=lambda results: [*dict.fromkeys([*results.reading_problems, *results.analysis.problems])],
        record=records.data,
    ),
    Section("data", problems=lambda results: results.solved_samples.problems if results.solved_samples else ()),
    Section(
        "search",
        parts=lambda results: suggestion_parts(results.offer, results.analysis.spec) if results.offer else (),
        problems=lambda results: results.offer.suggestion.problems if results.offer else (),
        record=lambda results: suggestion_record(results.offer, results.analysis.spec),
    ),
    Section(
        "findings",
        applies=lambda results: results.with_diagnostics,
        problems=lambda results: findings(results.analysis) or [all_clear(results.analysis)],
    ),
    Section(
        "descent",
        applies=lambda results: results.run,
        parts=_descent,
        problems=lambda results: [shortfall(results.run) if results.run else None],
        record=records.descent,
        otherwise=lambda _results: {"descent": None},
    ),
    Section(
        "effects",
        applies=lambda results: results.at_optimum,
        parts=_effects,
        record=lambda results: {"effects": explanation.effect_records(results.analysis)},
        otherwise=lambda _results: {"effects": []},
    ),
    Section(
        "explain",
        applies=lambda results: results.at_optimum,
        parts=lambda results: [fit_table(results.analysis)],
        record=records.fit,
        otherwise=records.fit,
    ),
    Section("explain", applies=lambda results: results.analysis.held_out, parts=held_out_parts, record=held_out_record),
    Section(
        "explain",
        applies=lambda results: results.at_optimum,
        parts=coefficient_parts,
        problems=coefficient_problems,
        record=coefficient_record,
        otherwise=coefficient_record,
    ),
    Section("explain", parts=lambda results: term_notes(results.analysis)),
    Section(
        "explain",
        applies=_has_anova,
        parts=lambda results: [anova_table(results.analysis)],
        record=records.anova,
        otherwise=lambda _results: {"anova": None},
    ),
    Section(
        "tests",
        applies=lambda results: results.at_optimum and results.fit.penalty == "none",
        parts=lambda results: part_test_table(results.analysis),
        record=lambda results: {"tests": [vars(test) for test in results.analysis.tests]},
        otherwise=lambda _results: {"tests": []},
    ),
    Section("sampling", parts=sampling_parts, problems=sampling_problems, record=sampling_record),
    Section(
        "predict",
        parts=lambda results: _predictions(results, results.second_predictions),
        problems=_second_problems,
        record=records.predictions,
    ),
    Section(
        "predict",
        applies=lambda results: len(results.analysis.forecasts.rows),
        parts=lambda results: _predictions(results, results.own_predictions),
    ),
    Section(
        "predict",
        applies=lambda results: results.layout == "narrow" or results.solved_samples,
        parts=lambda results: _predictions(results, results.own_solutions),
    ),
    Section("predict", applies=lambda results: results.lists_still_no, parts=classification.still_no_parts),
    Section(
        "backtest",
        applies=lambda results: results.analysis.series,
        parts=_backtest,
    ),
    Section(
        "classify",
        applies=lambda results: results.at_optimum and results.analysis.spec.family == "logistic",
        parts=lambda results: [
            classification.ranking_in_words(results.analysis),
            *classification.confusion_parts(results.analysis, results.threshold),
        ],
        record=classification.record,
        otherwise=lambda _results: {"classification": None},
    ),
    Section(
        "check",
        applies=lambda results: results.with_diagnostics and results.analysis.spec.family == "logistic",
        parts=lambda results: [classification.calibration_table(results.analysis)],
    ),
    Section(
        "check",
        applies=lambda results: results.with_diagnostics,
        parts=lambda results: [residual_test_table(results.analysis), *_variance_inflation(results)],
        record=records.diagnostics,
    ),
    # The first of its group: the window's Compare page selects models in that group's first table.
    Section("compare", applies=lambda results: results.comparison, parts=_comparison, record=records.comparison),
    Section("compare", parts=lambda results: results.paper.parts() if results.paper else ()),
    Section("compare", applies=lambda results: results.with_path, parts=_path, record=records.path),
    Section(
        "compare",
        applies=lambda results: results.with_learning_curve,
        parts=learning_curve_parts,
        record=learning_curve_record,
    ),
]

"""What a report says, for a reader who has seen neither the data nor the window: a summary, and then the details."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import takewhile

from engine.analysis.coach import verdict, with_origin
from engine.analysis.prediction.predictions import Predictions
from engine.descent.races import entrant_name
from engine.descent.run import Run
from engine.output.headline import (
    error_meaning,
    error_scope,
    fit_in_brief,
    fit_meaning,
    on_new_rows,
    rows_set_aside,
    typical_error,
    uneven_limits,
    what_is_predicted,
)
from engine.output.predictions import mean_limits_note, prediction_table, replicates_note
from engine.output.report.blocks import Block, Bullets, Headline, Picture, Text, as_web_page
from engine.output.results import Results
from engine.output.sections import Part, parts_of, problems_of
from engine.output.statistics.sampling import made_up_note
from engine.output.validation.held_out import held_out_in_brief, held_out_meaning, unscored_note
from engine.text.format import in_sequence
from engine.text.translation import _, ngettext

MOST_BARS = 8
_MOST_FORECASTS, _MOST_CAVEATS, _MOST_ROWS_LISTED = 8, 7, 4
"""In the summary."""


@dataclass(frozen=True)
class Pictures:
    effects: Picture | None = None
    scene: Picture | None = None
    residuals: Picture | None = None
    cost: Picture | None = None
    probabilities: Picture | None = None
    components: Picture | None = None


@dataclass(frozen=True)
class Report:
    name: str
    """Of the data's file, without its folder."""
    requested: Results
    reading_notes: Sequence[str] = ()
    pictures: Pictures = Pictures()
    run: Run | None = None
    """Only if descent was asked for. The results are the exact ones all the same."""

    @property
    def title(self) -> str:
        return _("Regression report: {name}").format(name=self.name)

    def html(self) -> str:
        return as_web_page(self.title, [*self.summary(), *self.details()])

    def summary(self) -> Iterator[Block]:
        """For the first page."""
        analysis = self._results.analysis
        yield Text(_("A model of “{target}”").format(target=analysis.target.title), "title")
        yield self._made
        if generator := self._results.generator:
            yield Text(made_up_note(generator))
        yield Text(what_is_predicted(analysis))
        threshold = self._results.threshold
        new = on_new_rows(analysis, self._results.offer)
        meaning = in_sequence([error_meaning(analysis, threshold, new), fit_meaning(analysis)])
        figures = [typical_error(analysis, threshold), held_out_in_brief(analysis, threshold)]
        brief = [error_scope(analysis, new)] * bool(new) + [fit_in_brief(analysis)]
        yield Headline(" · ".join(filter(None, figures)), " · ".join(brief), meaning)
        yield from map(Text, [held_out_meaning(), *unscored_note(analysis)] if analysis.held_out else [])
        yield from map(Text, [*self._search[0], *uneven_limits(analysis), *rows_set_aside(analysis, threshold)])
        yield from self._first_forecasts()
        yield from self._model() if self._is_one_curve else headed(_("What matters most"), self._drivers())
        yield from headed(_("Caveats"), self._first_caveats())

    def details(self) -> Iterator[Block]:
        pictures = self.pictures
        yield from headed(_("More caveats"), bullets(self._caveats[_MOST_CAVEATS:]))
        yield from [] if self._is_one_curve else self._model()
        yield from headed(_("The data"), self._data())
        yield from headed(_("How the model was chosen"), as_blocks(self._search[1]))
        statistics = [*self._effects[1], *parts_of(self._results, "explain", "tests", "sampling", "compare")]
        yield from headed(_("Statistics"), as_blocks(statistics))
        confusion = as_blocks(parts_of(self._results, "classify"))
        yield from headed(_("Yes or no"), [*confusion, *filter(None, [pictures.probabilities])])
        checks = as_blocks(parts_of(self._results, "check"))
        yield from headed(_("Diagnostics"), [*filter(None, [pictures.residuals]), *checks])
        yield from headed(_("Descent"), self._descent())
        yield from headed(_("The forecasts in detail"), as_blocks(self._more_forecasts()))

    @property
    def _made(self) -> Text:
        return Text(f"{self.name} · " + _("Made with Planefit on {date}.").format(date=date.today()), "quiet")

    @cached_property
    def _results(self) -> Results:
        return replace(self.requested, run=None, reading_problems=(), with_diagnostics=True, layout="paged")

    @cached_property
    def _effects(self) -> tuple[list[str], list[Part]]:
        return _leading_notes(parts_of(self._results, "effects"))

    @cached_property
    def _search(self) -> tuple[list[str], list[Part]]:
        return _leading_notes(parts_of(self._results, "search"))

    @cached_property
    def _caveats(self) -> list[str]:
        """Warnings before notes, and within those the forecasts' and the checks' come first."""
        results = self._results
        labelled = results.own_predictions.problems  # The data's problems know those rows only by their numbers.
        others = problems_of(results, "search", "data", "effects", "explain", "sampling", "check", "compare")
        others = [problem for problem in others if problem.code not in {each.code for each in labelled}]
        problems = [*problems_of(results, "predict"), *labelled, *problems_of(results, "findings"), *others]
        problems.sort(key=lambda problem: problem.severity == "note")
        return list(dict.fromkeys(_shortened(problem.message) for problem in problems))

    @property
    def _is_one_curve(self) -> bool:
        """Then the picture tells the whole model, and a chart of what matters most would have one bar."""
        return self._results.analysis.sole_feature is not None

    def _model(self) -> list[Block]:
        analysis = self._results.analysis
        missing = Text(_("The 3D picture is left out, because OpenGL is not available here."), "quiet")
        words = bullets(self._effects[0]) if self._is_one_curve else []
        equation = Text(analysis.equation(analysis.fit, most=12))
        return headed(_("The model"), [equation, *words, self.pictures.scene or missing])

    def _more_forecasts(self) -> list[Part]:
        """Nothing where the summary has said it all."""
        parts, first = parts_of(self._results, "predict"), self._leading_predictions
        said = prediction_table(first, _MOST_FORECASTS, of_mean=False)
        tables = [(part.header, len(part.rows)) for part in parts if not isinstance(part, str)]
        return [] if tables == [(said.header, len(said.rows))] else parts

    @property
    def _leading_predictions(self) -> Predictions:
        found = self._results.predictions
        return (found if len(found.rows) else self._results.solved_samples or found).by_sample

    def _drivers(self) -> list[Block]:
        return [*bullets(self._effects[0]), *filter(None, [self.pictures.effects])]

    def _first_forecasts(self) -> list[Block]:
        predictions = self._leading_predictions
        if not (count := len(predictions.rows)):
            return []
        table = prediction_table(predictions, _MOST_FORECASTS, of_mean=False)
        notes = mean_limits_note(table, self._results.analysis)
        if not notes and len(table.header) > 3 and predictions.subject.id == predictions.analysis.target.id:
            note = _("Low and high are the ends of the {level} prediction interval for the row's actual value.")
            notes.append(note.format(level=predictions.analysis.spec.level_text))
        notes += [*replicates_note(predictions), *self._shortened_note(_MOST_FORECASTS, count)]
        return headed(table.title, as_blocks([replace(table, title=""), *notes]))

    @staticmethod
    def _shortened_note(shown: int, count: int) -> list[str]:
        note = _("The first {shown:,} of {count:,} rows. More are at the end of this report.")
        return [note.format(shown=shown, count=count)] * (count > shown)

    def _first_caveats(self) -> list[Block]:
        notes = [_("The model shows what goes together in this data. It does not show what causes what.")]
        if (count := len(self._caveats) - _MOST_CAVEATS) > 0:
            more = ngettext("{count:,} more caveat follows.", "{count:,} more caveats follow.", count)
            notes.append(more.format(count=count))
        return [*bullets(self._caveats[:_MOST_CAVEATS]), *as_blocks(notes)]

    def _data(self) -> list[Block]:
        analysis, (notes, others) = self._results.analysis, _leading_notes(parts_of(self._results, "data"))
        source = _("From “{name}”. The fit uses {used:,} of the table's {rows:,} rows.")
        texts = [source.format(name=self.name, used=analysis.fit.count, rows=len(analysis.table))]
        if count := len(analysis.forecasts.rows):
            texts.append(_("Rows with a blank target, to be forecast: {count:,}").format(count=count))
        return [Bullets([*texts, *self.reading_notes, *notes]), *as_blocks(others)]

    def _descent(self) -> list[Block]:
        if (run := self.run) is None:
            return []
        progress = with_origin(_("It had reached step {step:,} when this report was made.").format(step=run.step), run)
        outcome = Bullets([entrant_name(run.setup), verdict(run).message if run.status else progress])
        return [outcome, *filter(None, [self.pictures.cost])]


def headed(heading: str, blocks: list[Block]) -> list[Block]:
    return [Text(heading, "heading"), *blocks] if blocks else []


def bullets(texts: Sequence[str]) -> list[Block]:
    return [Bullets(texts)] if texts else []


def as_blocks(parts: Sequence[Part]) -> list[Block]:
    return [Text(part, "quiet") if isinstance(part, str) else part for part in parts]


def _shortened(message: str) -> str:
    """Of a list with a line for each row, only the first few."""
    first, *rows = message.split("\n")
    if len(rows) <= _MOST_ROWS_LISTED + 1:
        return message
    more = _("… and {count:,} more").format(count=len(rows) - _MOST_ROWS_LISTED)
    return in_sequence([first, *rows[:_MOST_ROWS_LISTED], more])


def _leading_notes(parts: list[Part]) -> tuple[list[str], list[Part]]:
    """The notes before any table, and the rest."""
    notes = [str(note) for note in takewhile(lambda part: isinstance(part, str), parts)]
    return notes, parts[len(notes) :]

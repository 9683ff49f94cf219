"""The export commands: data with fitted values, the trace, a report, a script, an animation, a formula."""

# ruff: noqa: PLC0415 (the writers would add 20 ms to the launch)
from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QLocale, QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.rivals import compare_rivals
from engine.output.descent_tables import trace_columns
from engine.output.exports.fitted_table import write_fitted
from engine.output.paper.table import pinned_table
from engine.output.predictions import write_predictions
from engine.output.results import Results
from engine.problems import Refusal
from engine.progress import Cancelled
from engine.text.translation import _
from gui.export.gif import frames, write_gif
from gui.export.saved_bar import SavedBar
from gui.files.save import WRITERS, Saving
from gui.state.playback import Playback
from gui.state.suggestions import Suggestions
from gui.widgets.dialogs import ask_where
from gui.widgets.progress import progress_dialog, wait_for

if TYPE_CHECKING:
    from gui.export.offscreen_views import OffscreenViews

Drawing = TypeVar("Drawing")


class Exporting(QObject):
    said = Signal(str)

    def __init__(
        self,
        playback: Playback,
        suggestions: Suggestions,
        saving: Saving,
        view: Callable[[], dict[str, Any]],
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._playback, self._session, self._document = playback, playback.session, playback.session.document
        self._saving, self._view, self._window = saving, view, window
        self._suggestions, self.bar = suggestions, SavedBar()
        self._document.replaced.connect(self.bar.hide)

    def data(self) -> None:
        if path := self._ask(_("{name} fitted"), {_("Excel workbook"): ".xlsx", _("CSV"): ".csv"}, needs_model=False):
            analysis, columns = self._session.snapshot.current, list(self._document.table.columns)
            write, threshold = WRITERS[path.suffix.lower()], self._document.project.threshold
            self._write_and_offer(
                path, lambda: write_fitted(analysis, threshold, path) if analysis else write(columns, path)
            )

    def forecasts(self) -> None:
        """The second file's or, without one, those of the rows with a blank target."""
        if path := self._ask(_("{name} forecasts"), {_("Excel workbook"): ".xlsx", _("CSV"): ".csv"}):
            project = self._document.project
            results = Results(self._analysis, second=project.second, threshold=project.threshold)
            self._write_and_offer(path, lambda: write_predictions(results.requested_predictions(), path))

    def trace(self) -> None:
        if not (path := self._ask(_("{name} trace"), {_("CSV"): ".csv"})):
            return
        if not (timeline := self._playback.timeline).histories:
            self.said.emit(_("Nothing was saved, as there is no descent."))
        else:
            histories = [history.copy() for history in (*timeline.histories, *timeline.branches)]
            self._write_and_offer(path, lambda: WRITERS[".csv"](trace_columns(histories), path))

    def script(self) -> None:
        from engine.output.script import write_script

        if path := self._ask(_("{name}_fit"), {_("NumPy script"): ".py", _("Octave script"): ".m"}):
            self._saving.write(path, partial(write_script, self._analysis, self._playback.timeline.run, path))

    def formula(self) -> None:
        from engine.output.excel_formula import excel_formula, first_row

        if self._has_model():
            # Qt does not tell the list separator. These countries have a semicolon beside a decimal point.
            locale = QLocale.system()
            semicolons = locale.territory() in (QLocale.Country.Switzerland, QLocale.Country.Liechtenstein)
            try:
                QGuiApplication.clipboard().setText(excel_formula(self._analysis, locale.decimalPoint(), semicolons))
            except Refusal as refusal:
                self._saving.fail(refusal.problem)
            else:
                self.said.emit(
                    _(
                        "Copied. Paste it in row {row} of a sheet with this table's columns from A on, and fill down."
                    ).format(row=first_row(self._analysis))
                )

    def report(self, with_descent: bool = False) -> None:
        from gui.export.report import Plotted, draw_report, write_report

        if not (path := self._ask(_("{name} report"), {_("PDF"): ".pdf", _("Web page"): ".html"})):
            return
        analysis, document, project = self._analysis, self._document, self._document.project
        offer = found if (found := self._suggestions.offer) and found.step_of(analysis.spec) else None

        def prepare() -> tuple[Plotted, Results]:
            comparison = compare_rivals("pinned", analysis, project.pinned) if project.pinned else None
            paper = pinned_table(analysis, project.pinned) if project.pinned else None
            results = Results(
                analysis,
                comparison=comparison,
                paper=paper,
                second=project.second,
                threshold=project.threshold,
                offer=offer,
                generator=project.generator,
                bootstrap=project.bootstrap,
            )
            return Plotted.of(results), results

        def draw(prepared: tuple[Plotted, Results]) -> None:
            if analysis is not self._session.snapshot.current:
                self.said.emit(_("The report was not made, as the table or the model changed meanwhile."))
                return
            plotted, results = prepared
            if drawn := self._draw(_("Drawing the pictures"), lambda views: draw_report(views, plotted, with_descent)):
                work = partial(write_report, results, drawn, document.name, document.origin.source, path)
                self._write_and_offer(path, work)

        self.bar.hide()
        self._saving.wait()
        self._saving.lane.start(prepare, draw, self._saving.fail)

    def report_with_descent(self) -> None:
        self.report(with_descent=True)

    def animation(self) -> None:
        path = self._ask(_("{name} descent"), {_("Animated GIF"): ".gif"})
        if path and (images := self._draw(_("Drawing the frames"), partial(frames, self._session.answer_hidden))):
            self._saving.write(path, partial(write_gif, images, path))

    def view_animation(self, draw: Callable[[], Sequence[QImage]], durations: Sequence[int] = ()) -> None:
        """`draw` is called once the file is chosen, and gives no frames if the user cancels."""
        if (path := self._ask(_("{name} view"), {_("Animated GIF"): ".gif"}, needs_model=False)) and (images := draw()):
            self._saving.write(path, partial(write_gif, images, path, durations))

    def _write_and_offer(self, path: Path, work: Callable[[], None]) -> None:
        self.bar.hide()
        self._saving.write(path, work, lambda: self.bar.show_file(path))

    @property
    def _analysis(self) -> Analysis:
        assert self._session.snapshot.current is not None
        return self._session.snapshot.current

    def _draw(self, text: str, draw: Callable[[OffscreenViews], Drawing]) -> Drawing | None:
        """None if the user cancels."""
        from gui.export.offscreen_views import offscreen_views

        playback = self._playback
        if playback.snapshot.running:
            playback.pause()
        threshold = playback.session.document.project.threshold
        with (
            suppress(Cancelled),
            progress_dialog(text, self._window) as process_events,
            offscreen_views(
                self._analysis,
                playback.timeline,
                self._view(),
                process_events,
                threshold,
                self._document.project.generator,
            ) as views,
        ):
            return draw(views)
        return None

    def _has_model(self) -> bool:
        self._saving.starting.emit()
        wait_for(self._session.lane, _("Fitting"), self._window, cancellable=False)
        if self._session.snapshot.current is None:
            self.said.emit(_("There is no fitted model yet."))
        return self._session.snapshot.current is not None

    def _ask(self, name: str, kinds: dict[str, str], needs_model: bool = True) -> Path | None:
        if not self._has_model() and needs_model:
            return None
        suggestion = self._saving.suggestion.with_name(name.format(name=self._saving.suggestion.name))
        if not (answer := ask_where(self._window, _("Export"), suggestion, kinds)):
            return None
        try:
            self._document.origin.check_export(answer[0], self._document.project.second)
        except Refusal as refusal:
            self._saving.fail(refusal.problem)
            return None
        return answer[0]

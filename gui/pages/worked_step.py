"""The current step and the exact answer, written out."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QTextEdit, QVBoxLayout, QWidget

from engine.descent.objectives import has_quick_steps
from engine.output.worked_solution import exact_working
from engine.output.worked_step import step_working
from engine.text.translation import _
from engine.worker import JobLane
from gui.state.playback import Playback
from gui.widgets.controls import Choice, label, row_of
from gui.widgets.throttle import Throttle


class WorkingPage(QWidget):
    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self.subject = Choice(
            _("What to write out"), {"step": _("This step of descent"), "exact": _("The exact answer")}
        )
        self.digits = Choice(
            _("Digits"), {count: _("{count} digits").format(count=count) for count in (4, 6, 8, 10, 12)}
        )
        self.digits.show_value(6)
        self._where = label(wrap=False, bold=True)
        self.text = QTextEdit()  # A label would lay the text out a dozen times for each change.
        self.text.setReadOnly(True)
        self.text.setWordWrapMode(QTextOption.WrapMode.WordWrap)  # Never inside a number.
        self.text.setFrameShape(QTextEdit.Shape.NoFrame)
        self.text.document().setDocumentMargin(10)
        self.text.setAccessibleName(_("Working"))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(9, 6, 9, 0)
        layout.addWidget(row_of(self.subject, self.digits, self._where))
        layout.addWidget(self.text, 1)
        self._lane = JobLane(self)
        self._throttle = throttle = Throttle(self._show, 300, self)
        playback.moved.connect(throttle.request)
        playback.state_changed.connect(throttle.flush)
        for choice in (self.subject, self.digits):
            choice.chosen.connect(self._show)

    def showEvent(self, event: object) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        analysis, run = self._playback.snapshot.analysis, self._playback.timeline.run
        if self.subject.value == "exact" and self._playback.session.answer_hidden:
            self._lane.cancel()
            self._write("", _("The exact answer is hidden."))
            return
        if self.subject.value == "exact" and analysis:
            self._lane.cancel()
            self._write("", exact_working(analysis.design, analysis.fit, self.digits.value))
            return
        if run is None:
            self._lane.cancel()
            self._write("", "")
            return
        where = _("at step {step:,}").format(step=self._playback.timeline.step)
        if has_quick_steps(run.objective.exact):
            self._lane.cancel()
            self._write(where, step_working(run, self.digits.value))
        elif self._lane.busy:  # A new job would cancel it, and while descent runs none would ever finish.
            QTimer.singleShot(100, self, self._throttle.request)
        else:
            work = partial(step_working, run, self.digits.value)
            self._lane.start(work, partial(self._write, where), lambda _problem: None)

    def _write(self, where: str, text: str) -> None:
        self._where.setText(where)
        place = self.text.verticalScrollBar().value()
        self.text.setHtml(text or _("There is no model to write out yet."))
        self.text.document().pageCount()  # Finishes the layout, so that there is room to scroll back.
        self.text.verticalScrollBar().setValue(place)

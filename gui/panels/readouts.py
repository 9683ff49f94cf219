"""The texts that follow every step: the equation and the status."""

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolButton

from engine.analysis.analysis import Analysis
from engine.analysis.coach import headline, outcome, with_origin
from engine.descent.run import Run
from engine.output.headline import model_in_words
from engine.text.format import figure, in_sequence
from engine.text.translation import _
from gui.state.playback import Playback
from gui.theme import colours
from gui.widgets.controls import ElidedLabel
from gui.widgets.throttle import Throttle


class Equation(QLabel):
    """The model on show. Until that is the exact answer it has descent's colour, and `caption` says so."""

    def __init__(self, playback: Playback) -> None:
        super().__init__(wordWrap=True)
        self.setObjectName("equation")
        self.setAccessibleName(_("Equation"))
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.size_type(self.font())
        self.setContentsMargins(8, 0, 8, 0)
        self.caption = ElidedLabel(muted=True)
        self.caption.setObjectName("equation_caption")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setContentsMargins(6, 0, 6, 2)
        self._playback = playback
        throttle = Throttle(self._show, 100, self)
        playback.moved.connect(throttle.request)
        playback.state_changed.connect(throttle.flush)

    def size_type(self, around: QFont) -> None:
        font = QFont(around)
        font.setPointSizeF(font.pointSizeF() * 1.2)
        self.setFont(font)
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)

    def resizeEvent(self, event: object) -> None:
        self._show()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_playback"):
            self._show()
        return super().event(event)

    def _show(self) -> None:
        analysis, run = self._playback.snapshot.analysis, self._playback.timeline.run
        hidden = self._playback.session.answer_hidden
        if analysis is None or (hidden and run is None):
            self.clear()
            self.caption.show_text("")
            return
        if analysis.series and not hidden:  # Its coefficients are too many to show, and do not give the forecast.
            sentence, *notes = model_in_words(analysis)
            self.setText(sentence)
            self.caption.show_text(in_sequence(notes))
            self._colour(QPalette())
            return
        fit = analysis.fit if run is None or (run.is_exact and not hidden) else run.fit
        room = self.contentsRect()
        for most in _term_counts(analysis):  # As many terms as two lines hold.
            text = analysis.equation(fit, most)
            if self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() <= room.height():
                break
        self.setText(text)
        palette = QPalette()
        if fit is analysis.fit:
            self.caption.show_text(_("The exact answer"))
        else:
            palette.setColor(QPalette.ColorRole.WindowText, QColor(colours().current))
            self.caption.show_text(_("The current model") if hidden else self._unfinished(analysis, run))
        self._colour(palette)

    def _colour(self, palette: QPalette) -> None:
        if palette.windowText() != self.palette().windowText():
            self.setPalette(palette)

    def _unfinished(self, analysis: Analysis, run: Run | None) -> str:
        """With as many whole terms of the exact answer as the line holds."""
        if run and run.status == "diverged":
            message = _("Descent diverged. Exact: {equation}")
        elif run and run.status:
            message = _("Descent stopped short. Exact: {equation}")
        elif run and not run.step and run.setup.start.any() and self._playback.snapshot.paused:
            message = _("The current model. Exact: {equation}")
        else:
            message = _("Descent so far. Exact: {equation}")
        for most in _term_counts(analysis):
            exact = analysis.equation(analysis.fit, most).removeprefix(f"{analysis.left_side} = ")
            text = message.format(equation=exact)
            if self.caption.fontMetrics().horizontalAdvance(text) <= self.contentsRect().width():
                break
        return text


def _term_counts(analysis: Analysis) -> range:
    return range(min(len(analysis.estimates), 12), 0, -1)


class Status(ElidedLabel):
    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self.setObjectName("status")
        self.setIndent(4)
        self._playback = playback
        self._rows: list[str] = []
        self._with_descent = True
        self.from_zero = QToolButton()
        self.from_zero.setText(_("Run from 0"))
        self.from_zero.setToolTip(_("This run carried on from an earlier one. Start again from θ = 0."))
        self.from_zero.clicked.connect(playback.run_from_zero)
        self.setMinimumHeight(self.from_zero.sizeHint().height())  # Nothing moves when the button appears.
        throttle = Throttle(self._show, 100, self)
        playback.session.analysed.connect(self._count_rows)
        playback.moved.connect(throttle.request)
        playback.state_changed.connect(self._show)

    def show_descent(self, wanted: bool) -> None:
        self._with_descent = wanted
        self._show()

    def _count_rows(self) -> None:
        """Those that the model panel does not count."""
        self._rows = []
        if analysis := self._playback.snapshot.current:
            counts = [
                (_("{count:,} excluded"), np.count_nonzero(~analysis.table.included)),
                (_("{count:,} predicted"), np.count_nonzero(~analysis.forecasts.unseen)),
            ]
            self._rows = [text.format(count=count) for text, count in counts if count]
        self._show()

    def _show(self) -> None:
        run = self._playback.timeline.run
        self.from_zero.setVisible(bool(self._with_descent and run and run.setup.start.any()))
        self.show_text(" · ".join([self._descent(), *self._rows] if self._with_descent else self._rows))

    def _descent(self) -> str:
        snapshot = self._playback.snapshot
        timeline, run = snapshot.timeline, snapshot.timeline.run
        if self._playback.lane.busy:
            text = _("Getting ready to descend…")
        elif run is None:
            text = _("No descent") if snapshot.analysis else _("No model yet")
        elif timeline.cursor is not None:
            text = _("Rewound to step {step:,}, cost {cost}. Change a setting to branch from here")
            text = text.format(step=timeline.step, cost=figure(run.cost, 6))
        elif timeline.entrants:
            text = _("Race at step {step:,}; showing “{name}”").format(
                step=timeline.step, name=timeline.histories[timeline.focus].label
            )
        elif run.status and timeline.history and timeline.history.offset:
            text = _("{outcome}, counted from the branch at step {step:,}").format(
                outcome=outcome(run), step=timeline.history.offset
            )
        elif run.status:
            text = headline(run)
        else:
            text = _("Step {step:,}, cost {cost}") if snapshot.running else _("Paused at step {step:,}, cost {cost}")
            text = text.format(step=timeline.step, cost=figure(run.cost, 6))
            text = with_origin(text, run) if timeline.earlier else text
        return text

"""The two lines of text that follow every step: the equation and the status."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from engine.descent.coach import headline
from engine.language import _, ngettext
from engine.wording import figure
from gui.pacing import Throttle
from gui.playback import Playback
from gui.widgets import ElidedLabel


class Equation(QLabel):
    def __init__(self, playback: Playback) -> None:
        super().__init__(wordWrap=True)
        self.setObjectName("equation")
        self.setAccessibleName(_("Equation"))
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 1.2)
        self.setFont(font)
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self._playback = playback
        throttle = Throttle(self._show, 100, self)
        playback.moved.connect(throttle.request)
        playback.state_changed.connect(throttle.flush)

    def resizeEvent(self, event: object) -> None:
        self._show()

    def _show(self) -> None:
        """As many terms as two lines hold."""
        analysis, text = self._playback.analysis, ""
        for most in range(min(len(analysis.estimates), 12), 0, -1) if analysis else ():
            assert analysis is not None
            text = analysis.equation(self._playback.fit or analysis.fit, most)
            if self.fontMetrics().boundingRect(self.rect(), Qt.TextFlag.TextWordWrap, text).height() <= self.height():
                break
        self.setText(text)


class Status(ElidedLabel):
    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self.setObjectName("status")
        self.setIndent(4)
        self._playback = playback
        self._rows = ""
        throttle = Throttle(self._show, 100, self)
        playback.session.analysed.connect(self._count_rows)
        playback.moved.connect(throttle.request)
        playback.state_changed.connect(self._show)

    def _count_rows(self) -> None:
        self._rows = ""
        if analysis := self._playback.session.analysis:
            used, design = analysis.fit.summary.count, analysis.design
            counts = [
                (ngettext("{count:,} row", "{count:,} rows", used), used),
                (_("{count:,} left out"), np.count_nonzero(design.left_out)),
                (_("{count:,} excluded"), np.count_nonzero(~analysis.table.active)),
                (_("{count:,} predicted"), np.count_nonzero(~analysis.forecasts.unseen)),
            ]
            self._rows = "".join(" · " + text.format(count=count) for text, count in counts if count)
        self._show()

    def _show(self) -> None:
        playback, run = self._playback, self._playback.run
        if playback.lane.busy:
            text = _("Getting ready to descend…")
        elif run is None:
            text = _("No descent") if playback.analysis else _("No model yet")
        elif playback.cursor is not None:
            text = _("Rewound to step {step:,}, cost {cost}. Change a setting to branch from here")
            text = text.format(step=playback.step, cost=figure(run.cost, 6))
        elif playback.entrants:
            text = _("Race at step {step:,}; showing “{name}”").format(
                step=playback.step, name=playback.tracks[playback.focus].label
            )
        elif run.status and playback.track and playback.track.offset:
            text = _("{outcome}, counted from the branch at step {step:,}").format(
                outcome=headline(run), step=playback.track.offset
            )
        elif run.status:
            text = headline(run)
        else:
            text = _("Step {step:,}, cost {cost}") if playback.running else _("Paused at step {step:,}, cost {cost}")
            text = text.format(step=playback.step, cost=figure(run.cost, 6))
        self.show_text(text + self._rows)

"""Base classes for pages that are built and computed only when shown."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget
from shiboken6 import isValid

from engine.analysis.analysis import Analysis
from engine.problems import Problem
from engine.text.translation import _
from engine.worker import JobLane
from gui.state.session import Session
from gui.widgets.controls import button, label, row_of
from gui.widgets.progress import JobProgress
from gui.widgets.throttle import StepRunner
from gui.widgets.view_state import restore


class LazyPage(QScrollArea):
    """A scrolling page whose content is built when it is first shown."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self._build = build
        self._awaited: Any = None
        self._cover = label(muted=True)
        self._cover.setAlignment(Qt.AlignmentFlag.AlignCenter)
        QVBoxLayout(self.viewport()).addWidget(self._cover)
        self._cover.hide()
        self.verticalScrollBar().rangeChanged.connect(self._keep_scroll_bar)

    def cover(self, text: str) -> None:
        """Show this text in place of the content; with none, the content again."""
        self._cover.setText(text)
        self._cover.setVisible(bool(text))
        if content := self.widget():
            content.setVisible(not text)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and not self.verticalScrollBar().maximum():
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        return super().event(event)

    def _keep_scroll_bar(self, _least: int, most: int) -> None:
        """Its room stays until the page is resized. Content that is shorter when narrower would make it come and go."""
        if most:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def view_state(self) -> Any:
        content = self.widget()
        return content.view_state() if content and hasattr(content, "view_state") else self._awaited

    def restore_view(self, state: Any) -> None:
        self._awaited = state
        if hasattr(self.widget(), "restore_view"):
            restore({"": self.widget()}, {"": state})

    def showEvent(self, event: QShowEvent) -> None:
        if self.widget() is None:
            self.setWidget(content := self._build())
            content.setVisible(not self._cover.text())
            self.restore_view(self._awaited)
        super().showEvent(event)


class AnalysisView(QWidget):
    """Shows something worked out from the analysis: in the background, and only while it is visible."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.document = session, session.document
        self.lane, self.step_runner = JobLane(self), StepRunner(self)
        self._stale = True
        self._focus: QWidget | None = None
        self.controls, self.body = QVBoxLayout(), QVBoxLayout()
        self._message, self._content = label(muted=True), QWidget()
        self._content.setLayout(self.body)
        self.body.setContentsMargins(0, 0, 0, 0)
        layout, activity = QVBoxLayout(self), JobProgress(self.lane, _("Computing"))
        self._page = layout
        layout.addLayout(self.controls)
        self._again = row_of(button(_("Compute Again"), self.refresh))
        activity.cancel.clicked.connect(self._again.show)
        for widget in (activity, self._again, self._message, self._content):
            layout.addWidget(widget)
            widget.hide()
        layout.addStretch(1)
        session.outdated.connect(self.refresh)
        session.analysed.connect(self.refresh)

    def fill_height(self) -> None:
        """For a page whose body takes all the room that there is."""
        self._page.setStretchFactor(self._content, 1000)

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        """What to run in the background. It must not touch a widget."""
        raise NotImplementedError

    def present(self, result: Any) -> None:
        raise NotImplementedError

    def awaited(self, analysis: Analysis) -> str:
        """What to say while the page cannot begin. It must refresh itself when it can."""
        return ""

    def refresh(self) -> None:
        self._stale = True
        self.lane.cancel()
        self._again.hide()
        if (focus := self.window().focusWidget()) and self._content.isAncestorOf(focus):
            self._focus = focus
            self.setFocus()  # Disabling would pass the keyboard on to another pane.
        self._content.setEnabled(False)
        snapshot = self.session.snapshot
        if snapshot.refusal:
            self._refuse(snapshot.refusal)
        elif snapshot.current and (text := self.awaited(snapshot.current)):
            self._message.setText(text)
            self._message.setVisible(self._content.isHidden())
        elif snapshot.current and self.isVisible():
            self.lane.start(self.work(snapshot.current), self._present, self._refuse)

    def clear(self) -> None:
        """There is nothing to work out."""
        self.lane.cancel()
        for widget in (self._again, self._message, self._content):
            widget.hide()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.lane.cancel()

    def _present(self, result: Any) -> None:
        self._stale = False
        self._message.hide()
        self._content.setEnabled(True)
        self._content.show()
        self.present(result)
        if self._focus and isValid(self._focus) and self.hasFocus():
            self._focus.setFocus()

    def _refuse(self, problem: Problem) -> None:
        self._content.hide()
        self._message.setText(problem.message)
        self._message.show()

"""The lesson panel: it stays in view above the table, and moves on when the learner has done a step."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from engine.lessons import Lesson, in_language, lesson_project, model_facts, read_lesson
from engine.project.source import Opened
from engine.text.translation import _
from gui.pages.views import Views
from gui.state.playback import Playback
from gui.theme import paint_notice
from gui.widgets.controls import button, label
from gui.widgets.throttle import Throttle


def load_lesson(path: Path) -> tuple[Lesson, Opened]:
    lesson = read_lesson(path)
    return lesson, Opened(lesson_project(path, lesson))


class LessonPanel(QWidget):
    def __init__(self, playback: Playback, views: Views) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._playback, self._views, self._document = playback, views, playback.session.document
        self.lesson: Lesson | None = None
        self.place, self._watching = 0, True
        self._revision: object = None
        self._title, self.text, self._count = label(bold=True), label(), label(muted=True, wrap=False)
        self._back, self._next = button(_("Back"), self._go_by(-1)), button(_("Skip"), self._go_by(1))
        self._offer = button(_("Show Me"), self._show_page)
        buttons = QHBoxLayout()
        buttons.addWidget(self._count, 1)
        for control in (self._offer, self._back, self._next):
            control.setMinimumWidth(self.fontMetrics().horizontalAdvance(control.text()) + 18)
            buttons.addWidget(control)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 6, 6, 6)
        layout.addWidget(self._title)
        layout.addWidget(self.text)
        layout.addLayout(buttons)
        self.hide()
        self._throttle = Throttle(self._check_step, 100, self)
        for signal in (playback.moved, playback.state_changed, views.page_changed):
            signal.connect(self._throttle.request)
        self._document.replaced.connect(self.end)

    def begin(self, lesson: Lesson, opened: Opened) -> None:
        self._document.open(opened, Path(lesson.start.data).name)
        self._views.open("model")
        if lesson.start.paused:
            self._playback.pause()
        self.resume(lesson, 0)

    def resume(self, lesson: Lesson | None, place: int) -> None:
        self.lesson = lesson
        if lesson:
            self._title.setText(in_language(lesson.title))
            self._go_to(place)
            self.show()

    def end(self) -> None:
        self.lesson = None
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_notice(self, "note")

    def _go_by(self, steps: int) -> Callable[[], None]:
        return lambda: self._go_to(self.place + steps, watching=steps > 0)

    def _go_to(self, place: int, watching: bool = True) -> None:
        """Without `watching`, as after Back, a step stays on show even if its conditions hold."""
        if self.lesson is None or place > len(self.lesson.step):
            self.end()
            return
        self.place, self._watching, self._revision = place, watching, self._document.revision
        step = self.lesson.step[place] if place < len(self.lesson.step) else None
        self.text.setText(in_language(step.text if step else self.lesson.ending) or _("That was the last step."))
        self._count.setText(f"{place + 1} / {len(self.lesson.step)}" if step else _("Done"))
        self._back.setEnabled(place > 0)
        self._next.setText(_("Close") if step is None else _("Skip") if step.done and watching else _("Next"))
        self._offer.setVisible(step is not None and step.show in self._views.pages)

    def _show_page(self) -> None:
        if self.lesson:
            self._views.open(self.lesson.step[self.place].show)

    def _check_step(self) -> None:
        timeline, analysis = self._playback.timeline, self._playback.snapshot.current
        if self.lesson and self._watching and self.place < len(self.lesson.step) and analysis:
            facts: dict[str, Any] = {
                "edited": self._document.revision is not self._revision,
                "rewound": timeline.cursor is not None,
                "racing": bool(timeline.entrants),
                "page": self._views.front,
            }
            if self.lesson.step[self.place].is_done(facts | model_facts(analysis, timeline.run)):
                self._go_to(self.place + 1)

"""The lesson panel: it stays in view above the table, and moves on when the learner has solved a step."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QEnterEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from engine.analysis.sampling.made_up import is_as_generated
from engine.descent.history import RunHistory
from engine.lessons.attempt import Attempt, decode_attempts, encode_attempts
from engine.lessons.facts import Switch
from engine.lessons.lesson import in_language
from engine.output.report.blocks import WIDTH, Picture
from engine.project.project import Project
from engine.project.source import Opened
from engine.text.translation import _, ngettext
from gui.files.save import Saving
from gui.theme import paint_notice
from gui.widgets.controls import action, button, label, primary_button
from gui.widgets.dialogs import ask_to_save
from gui.widgets.png import png
from gui.widgets.throttle import StepRunner, Throttle
from gui.window.lessons.controls import LessonControls
from gui.window.lessons.hand_in import HandInDialog
from gui.window.lessons.question import Question


class LessonPanel(QWidget):
    next_wanted = Signal(Path)
    changed = Signal()
    """An attempt has another step on show or a new answer, or was saved or closed."""

    def __init__(self, controls: LessonControls, saving: Saving) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.controls, self._saving, self._playback = controls, saving, controls.playback
        self._session, self._document = self._playback.session, self._playback.session.document
        self.attempt: Attempt | None = None
        self.attempts: list[Attempt] = []
        """Those that can be handed in, the one under way among them."""
        self._revision: object = None
        self._dialog: HandInDialog | None = None
        self.hand_in = action(self, _("Save to Hand &In…"), self._hand_in, "", "hand_in")
        self.hand_in.setEnabled(False)
        self._build()
        self._retake: tuple[Attempt, int, RunHistory | None, str] | None = None
        """A step that was solved while descent ran, with that descent and the page. Its picture is of the end."""
        self._waiting = StepRunner(self)
        self._throttle = Throttle(lambda: self._waiting.start(self._check_when_drawn()), 100, self)
        for signal in (self._playback.moved, self._playback.state_changed, controls.views.page_changed):
            signal.connect(self._throttle.request)
        for signal in (self._document.changed, controls.sampling.changed):
            signal.connect(self._throttle.request)
        self._document.replaced.connect(self.end)
        self._session.analysed.connect(self._go_to_exact_answer)

    @property
    def title(self) -> str:
        """For the window, during a lesson."""
        return _("Lesson: {title}").format(title=self._title.text()) if self.attempt else ""

    @property
    def is_finished(self) -> bool:
        return self.attempt is not None and self.attempt.step is None

    @property
    def holds_only_its_data(self) -> bool:
        """Lessons have the learner try models, thresholds and samples. Anything else would be work to lose."""
        project = self._document.project
        untouched = not self._document.table_modified or is_as_generated(project.table, project.generator)
        return untouched and not project.second

    @property
    def is_exact(self) -> bool:
        return self.attempt is not None and self.attempt.lesson.start.exact

    @property
    def has_unsaved_answers(self) -> bool:
        return not all(attempt.is_saved for attempt in self.attempts)

    def use_switches(self, switches: dict[Switch, QAction]) -> None:
        self.controls.switches = switches
        for switch in switches.values():
            switch.toggled.connect(self._throttle.request)

    def begin(self, attempt: Attempt, project: Project, earlier: list[Attempt]) -> None:
        start = attempt.lesson.start
        self.end()
        self._document.open(Opened(project), Path(start.data).name or _("Made-up data"))
        self.controls.reset_view()
        self.resume(attempt, [*(each for each in earlier if each.progress), attempt])

    def resume(self, attempt: Attempt | None, attempts: list[Attempt]) -> None:
        self.attempt, self.attempts[:] = attempt, attempts
        self.hand_in.setEnabled(bool(attempts))
        if attempt:
            if attempt.lesson.start.paused:
                self._playback.pause()
            self._session.set_lesson(True, attempt.lesson.start.quiet)
            self._title.setText(in_language(attempt.lesson.title))
            self._go_to(attempt.place)
            self._go_to_exact_answer()
            self.show()
        self.changed.emit()

    def recovery_copy(self) -> bytes:
        return encode_attempts(self.attempts, self.attempt is not None)

    def recover(self, copy: bytes) -> None:
        """This window's own answers stay."""
        attempts, under_way = decode_attempts(copy)
        own = [each for each in self.attempts if each.progress and each not in attempts]
        if attempt := attempts[-1] if under_way else None:
            self.controls.assume_usual_switches(attempt.lesson.switches_at(attempt.place))
        self.resume(attempt, own + attempts)

    def end(self) -> None:
        if self.attempt:
            self.attempt = None
            self._session.set_lesson(False)
            self.controls.set_switches({})
            self.hide()
            self.changed.emit()

    def may_discard(self) -> bool:
        """Whether the answers are safe to drop, if need be after asking and saving."""

        def save() -> None:
            self._hand_in_dialog().exec()
            self._saving.wait()

        self._saving.wait()
        question = _("Your answers to the lessons are not saved. Save them to hand in first?")
        return ask_to_save(self, _("Lessons"), question, self._would_lose_answers, save)

    def _would_lose_answers(self) -> bool:
        """Those that another open window can hand in are not lost with this one."""
        others = [each for each in QApplication.topLevelWidgets() if each.isVisible() and each is not self.window()]
        kept = {id(each) for other in others for panel in other.findChildren(LessonPanel) for each in panel.attempts}
        return any(not each.is_saved and id(each) not in kept for each in self.attempts)

    def enterEvent(self, event: QEnterEvent) -> None:
        """Show Me goes if the learner has opened its page meanwhile."""
        self._show_offer()

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_notice(self, "note")

    def _build(self) -> None:
        self._title, self._count = label(bold=True), label(muted=True, wrap=False)
        self.outcome, self.text, self.hint, self.question = label(muted=True), label(), label(bold=True), Question()
        self.question.answered.connect(self._answer)
        self.question.incomplete.connect(self._show_hint)
        self._back, self._next = button(_("Back"), lambda: self._go_by(-1)), button(_("Skip"), lambda: self._go_by(1))
        self._offer = button(_("Show Me"), self._show_page)
        self._save = button(_("Save to Hand In…"), self._hand_in)
        self._onward = primary_button(_("Next Lesson"), self._open_next)
        buttons, ending = QHBoxLayout(), QHBoxLayout()
        buttons.addWidget(self._count, 1)
        for control in (self._offer, self._back, self._next):
            control.setMinimumWidth(self.fontMetrics().horizontalAdvance(control.text()) + 18)
            buttons.addWidget(control)
        ending.addWidget(self._save)
        ending.addWidget(self._onward)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 6, 6, 6)
        for widget in (self._title, self.outcome, self.text, self.question, self.hint):
            layout.addWidget(widget)
        layout.addLayout(ending)
        layout.addLayout(buttons)
        self.hide()

    def _go_by(self, steps: int) -> None:
        if attempt := self.attempt:
            if attempt.step is None and steps > 0:
                self.end()
            elif attempt.step is None and attempt.unsolved:
                self._go_to(attempt.unsolved[0])
            else:
                self._go_to(attempt.place + steps)

    def _go_to(self, place: int) -> None:
        attempt = self.attempt
        assert attempt
        attempt.place, self._revision = place, self._document.revision
        lesson, step = attempt.lesson, attempt.step
        self.controls.set_switches(lesson.switches_at(place))
        self.outcome.setText(outcome := _outcome(attempt, place - 1))
        self.outcome.setVisible(bool(outcome))
        self.text.setText(in_language(step.text) if step else _ending(attempt))
        self.question.ask(step if attempt.is_open else None)
        self._show_hint("✓ " + _("Solved") if place in attempt.solved else "")
        self._count.setText(f"{place + 1} / {len(lesson.step)}" if step else attempt.score)
        self._back.setEnabled(place > 0)
        self._next.setText(_("Close") if step is None else _("Skip") if attempt.is_open else _("Next"))
        self._save.setVisible(step is None)
        self._onward.setVisible(step is None and bool(lesson.next))
        self._show_offer()
        self.changed.emit()

    def _show_offer(self) -> None:
        step = self.attempt.step if self.attempt else None
        self._offer.setVisible(step is not None and self.controls.can_show(step.show))

    def _show_hint(self, text: str) -> None:
        self.hint.setText(text)
        self.hint.setVisible(bool(text))

    def _show_page(self) -> None:
        if self.attempt and (step := self.attempt.step) and self.controls.can_show(step.show):
            self.setFocus()
            self.controls.show(step.show)
        self._show_offer()

    def _check_when_drawn(self) -> Iterator[None]:
        """The views follow the same signals, some of them by way of a job, and a solved step's picture shows them."""
        self._show_offer()
        if not self.attempt:
            return
        yield
        while self.controls.has_work():
            yield
        if not self._playback.snapshot.running:
            self._retake_picture()
        if (attempt := self.attempt) and attempt.is_open and (step := attempt.step) and step.done:
            facts = self.controls.facts(step.facts)
            if facts and attempt.notice(facts | {"edited": self._document.revision is not self._revision}):
                self._move_on(attempt)

    def _answer(self, given: float) -> None:
        if (attempt := self.attempt) and (step := attempt.step):
            if attempt.answer(given, self.controls.facts(step.facts)):
                self.setFocus()  # It would pass to Back or Skip, which one key too many would press.
                self._move_on(attempt)
                if self.question.number.isVisible():
                    self.question.number.setFocus()
            else:
                self._show_hint(f"✗ {_('Not quite.')} {in_language(step.hint)}".strip())
                self.changed.emit()

    def _move_on(self, attempt: Attempt) -> None:
        self._take_picture(attempt, attempt.place)
        if self._playback.snapshot.running:
            self._retake = attempt, attempt.place, self._playback.timeline.history, self.controls.views.front
        self._go_to(attempt.place + 1)

    def _take_picture(self, attempt: Attempt, place: int) -> None:
        image = self.controls.picture()
        width = min(self.controls.views.width(), WIDTH * 2 // 3)
        if not image.isNull():
            attempt.pictures[place] = Picture(png(image), width, width * image.height() // image.width(), "")

    def _retake_picture(self) -> None:
        if self._retake:
            (attempt, place, history, page), self._retake = self._retake, None
            if history in self._playback.timeline.histories and page == self.controls.views.front:
                self._take_picture(attempt, place)

    def _go_to_exact_answer(self) -> None:
        if self.is_exact:
            if self._playback.snapshot.paused:
                self._playback.play()
            self._playback.go_to_exact_answer()

    def _open_next(self) -> None:
        if attempt := self.attempt:
            self.next_wanted.emit(attempt.path.parent / attempt.lesson.next)

    def _hand_in(self) -> None:
        self._hand_in_dialog().open()

    def _hand_in_dialog(self) -> HandInDialog:
        """It is kept, and with it what was typed."""
        self._retake_picture()
        self._dialog = self._dialog or HandInDialog(self.attempts, self._saving, self.changed.emit, self)
        return self._dialog


def _outcome(attempt: Attempt, place: int) -> str:
    """The text about a step that is shown above the next one."""
    if place < 0 or not (step := attempt.lesson.step[place]).is_task:
        return ""
    if place not in attempt.solved:
        return _("You skipped step {number}.").format(number=place + 1) if attempt.step else ""
    judged = step.asks and not step.is_guess
    words = " ".join(filter(None, [_("Right.") * judged, in_language(step.after)]))
    return "\n".join(filter(None, [f"✓ {words}" if judged else words, *attempt.guesses_shown_after(place)]))


def _ending(attempt: Attempt) -> str:
    """The lesson's own ending is held back until all is solved, as it would give the answers away."""
    if unsolved := attempt.unsolved:
        numbers = ", ".join(str(place + 1) for place in unsolved)
        return ngettext(
            "Step {numbers} is not solved yet. Back takes you to it.",
            "Steps {numbers} are not solved yet. Back takes you to the first.",
            len(unsolved),
        ).format(numbers=numbers)
    return in_language(attempt.lesson.ending) or _("That was the last step.")

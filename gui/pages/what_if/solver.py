"""Solving backwards: the value of one feature at which the forecast reaches a goal."""

from __future__ import annotations

from functools import partial
from math import isfinite

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.analysis.prediction.predictions import goal_column
from engine.arrays import Floats
from engine.model.prediction.solving import Solutions
from engine.output.what_if import solutions_in_words
from engine.scene.profiles import Given, Profile, Profiles
from engine.text.translation import _
from engine.worker import JobLane
from gui.pages.what_if.field import ValueField
from gui.widgets.controls import Choice, button, label


class Solver(QWidget):
    goal_changed = Signal()
    solved = Signal(int, float)
    """The user asked, and there is one answer to go to: the input's index, and its value."""

    def __init__(self) -> None:
        super().__init__()
        self.goal: float | None = None
        self.lane = JobLane(self)
        self._profiles: Profiles | None = None
        self._solvable: dict[int, Profile] = {}
        self._point: Floats | None = None
        self._given: Given = None
        self._chosen: int | None = None
        self.field, self.feature = ValueField(_("Target to reach")), Choice(_("Feature to solve for"))
        self.field.setMaximumWidth(110)
        self.feature.setMaximumWidth(220)
        self.go, self.answer = button(_("Solve"), self._go), label()
        self.go.setToolTip(_("Set the feature to the value that gives this forecast"))
        row, layout = QHBoxLayout(), QVBoxLayout(self)
        parts = label(_("To reach"), wrap=False), self.field, label(_("change"), wrap=False), self.feature, self.go
        for widget, stretch in zip(parts, (0, 20, 0, 30, 0), strict=True):
            row.addWidget(widget, stretch)
        row.addStretch(1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.answer)  # Above the row, which then stays where it is at the foot of the page.
        layout.addLayout(row)
        self.answer.hide()
        self.field.entered.connect(self.set_goal)
        self.field.emptied.connect(lambda: self.set_goal(None))
        self.field.submitted.connect(self._go)
        self.feature.chosen.connect(self._choose)

    def show_profiles(self, profiles: Profiles) -> None:
        target, chosen = goal_column(profiles.analysis), self._chosen
        if self._profiles and self._profiles.analysis.target.id != profiles.analysis.target.id:
            self.goal = None
        self.field.setPlaceholderText("80%" if profiles.analysis.spec.family == "logistic" else _("a target"))
        self.lane.cancel()
        self._profiles, self._point = profiles, None
        self._solvable = {profiles.sample.keys[each.index]: each for each in profiles.ranked if each.solvable}
        self.feature.offer({column: each.basis.name for column, each in self._solvable.items()})
        self.feature.show_value(chosen if chosen in self._solvable else next(iter(self._solvable), None))
        self.field.read_like(target)
        self.field.show_value(self.goal)
        self.setVisible(bool(self._solvable))

    def show_point(self, point: Floats, given: Given, dragging: bool) -> None:
        """A high degree takes several frames to solve, so the answer waits for the end of a drag."""
        self._point, self._given = point, given
        if dragging:
            self.lane.cancel()
            self.answer.setEnabled(False)
        else:
            self._solve()

    def set_goal(self, goal: float | None) -> None:
        self.lane.cancel()
        self.goal = goal
        self.field.show_value(goal)
        self.goal_changed.emit()

    def reset(self) -> None:
        self._chosen = None
        self.set_goal(None)

    def _choose(self, column: int) -> None:
        self._chosen = column
        self._solve()

    def _solve(self, go: bool = False) -> None:
        """With `go`, the feature is set to the only answer or, of several, the only one within the fitted range."""
        profile, profiles, point = self._solvable.get(self.feature.value), self._profiles, self._point
        if self.goal is None or point is None or not (profile and profiles):
            self.answer.hide()
            return

        given = self._given

        def show(solutions: Solutions) -> None:
            self._say(solutions_in_words(profiles.analysis, profile.basis, profile.span, solutions))
            if go and isfinite(value := float(solutions.values[0])):
                days = profile.basis.kind == "date" and profile.whole
                self.solved.emit(
                    profile.index, round(value) if days else profiles.shortened(point, profile.index, value, given)
                )

        work = partial(profiles.solve, point, profile.index, self.goal, given)
        self.lane.start(work, show, lambda problem: self._say(problem.message))

    def _say(self, text: str) -> None:
        self.answer.setText(text)
        self.answer.setEnabled(True)
        self.answer.show()

    def _go(self) -> None:
        if self.goal is None:
            self.field.setFocus()
        self._chosen = self.feature.value
        self._solve(go=True)

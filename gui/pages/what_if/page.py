"""The forecast at values that the user sets, above a curve for each feature."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPalette, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.arrays import Floats
from engine.output.what_if import forecast_in_words, forecast_title
from engine.scene.profiles import Curve, Given, Profiles
from engine.scene.shown_rows import Held, key_of
from engine.text.ticks import Ticks
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.what_if.curve import SharedState
from gui.pages.what_if.grid import CurveGrid
from gui.pages.what_if.small_scene import SmallScene
from gui.pages.what_if.solver import Solver
from gui.scene.gl.probe import missing_opengl
from gui.state.selection import Selection
from gui.state.session import Session
from gui.theme import colours
from gui.widgets.controls import ElidedLabel, button, label, rule

_SEARCHED_FROM = 7
_HEIGHT_FOR_SCENE = 560


class WhatIfPage(AnalysisView):
    def __init__(self, session: Session, selection: Selection) -> None:
        super().__init__(session)
        self._what_if, self._selection = session.what_if, selection
        self._profiles: Profiles | None = None
        self._scene_fits = False
        self._chosen: set[int] = set()
        """The columns that the user gave a value."""
        self._known: Held = {}
        """The shared values as this page last saw them. One that differs was set elsewhere."""
        self._follow_choice: bool | None = None
        self.follow, self.others = QCheckBox(_("Let the other features follow")), ElidedLabel()
        self.follow.setToolTip(_("Numbers that you have not set take the values that usually go with those you have"))
        self.follow.clicked.connect(self._choose_following)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.title, self.interval, self.interval_name, self.note = (ElidedLabel() for _each in range(4))
        self.forecast = label(bold=True, wrap=False)
        self.forecast.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.keep = button(_("Keep as a Row"), self._keep)
        self.keep.setToolTip(_("Add these values to the table, as a row to forecast"))
        self.search = QLineEdit(placeholderText=_("Find a feature"), clearButtonEnabled=True)
        self.search.setAccessibleName(_("Find a feature"))
        self.start = button(_("Start from Row"), self._start_from_row)
        self.start.setToolTip(_("Take the values of the row that is selected in the table"))
        self.reset = button(_("Reset"), self._reset)
        self.reset.setToolTip(_("Go back to each feature's typical value"))
        self.grid, self.scene, self.solver = CurveGrid(), SmallScene(), Solver()
        self._place()
        self.search.textChanged.connect(self.grid.search)
        self.grid.moved.connect(self._move)
        self.grid.cleared.connect(self._unset)
        self.solver.solved.connect(self._go_to_answer)
        self.solver.goal_changed.connect(self._follow)
        self._what_if.changed.connect(self._follow)
        selection.changed.connect(self._follow_selection)
        self.document.replaced.connect(self._forget)

    def refresh(self) -> None:
        """A model over time has no forecast without a date, and `Views` hides this page."""
        if self.document.spec.time is None:
            super().refresh()
        else:
            self._profiles, self._stale = None, True
            self.clear()

    def work(self, analysis: Analysis) -> Callable[[], Profiles]:
        return partial(Profiles, analysis)

    def present(self, result: Profiles) -> None:
        self.step_runner.start(self._showing(result))

    def view_state(self) -> dict[str, bool | None]:
        return {"follow": self._follow_choice}

    def restore_view(self, state: dict[str, bool | None]) -> None:
        self._follow_choice = None if state["follow"] is None else bool(state["follow"])
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._scene_fits != self._has_room_for_scene():
            self._follow()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow()

    def _place(self) -> None:
        large = self.forecast.font()
        large.setPointSizeF(large.pointSizeF() * 2.4)
        self.forecast.setFont(large)
        for muted in (self.title, self.interval_name, self.others):
            muted.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        limits, answer, tools = QVBoxLayout(), QHBoxLayout(), QHBoxLayout()
        limits.setSpacing(0)
        limits.addWidget(self.interval_name)
        limits.addWidget(self.interval)
        answer.setSpacing(14)
        answer.addWidget(self.forecast)
        answer.addLayout(limits, 1)
        self.search.setMaximumWidth(220)
        tools.addWidget(self.search, 20)
        tools.addStretch(1)
        for each in (self.start, self.reset, self.keep):
            tools.addWidget(each)
        heading = QVBoxLayout()
        heading.setSpacing(3)
        heading.addWidget(self.title)
        heading.addLayout(answer)
        heading.addWidget(self.note)
        heading.addLayout(others := QHBoxLayout())
        others.setSpacing(14)
        others.addWidget(self.follow)
        others.addWidget(self.others, 1)
        self.body.addLayout(heading)
        self.body.addLayout(tools)
        self.body.addWidget(self.grid, 4)
        self.body.addWidget(self.scene, 5)
        self.body.addWidget(rule())
        self.body.addWidget(self.solver)
        self.scene.hide()
        self.grid.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.fill_height()

    def _showing(self, profiles: Profiles) -> Iterator[None]:
        self._profiles = None
        yield from self.grid.showing(profiles, after=self.keep)
        self._profiles = profiles
        for widget in (self.follow, self.others):
            widget.setVisible(len(profiles.ranked) > 1)
        self.search.setVisible(len(profiles.ranked) >= _SEARCHED_FROM)
        if self.search.isHidden():
            self.search.clear()
        self.title.show_text(forecast_title(profiles.analysis))
        self.solver.show_profiles(profiles)
        self._follow()
        self._follow_selection()

    def _has_room_for_scene(self) -> bool:
        """Over one feature, the scene would repeat the curve."""
        over_two = bool(self._profiles and len(self._profiles.sample.shown) == 2)
        in_a_row = self.grid.fits_in_a_row(self.width() - 40)
        return over_two and in_a_row and self.height() >= _HEIGHT_FOR_SCENE and not missing_opengl()

    def _follow(self) -> None:
        if not (profiles := self._profiles) or not self.isVisible():
            return
        self.follow.setChecked(profiles.holding_extrapolates if self._follow_choice is None else self._follow_choice)
        self._notice_values_set_elsewhere(profiles)
        held, steady, given = self._what_if.values, self._what_if.dragging, self._given(profiles)
        if held and given is not None and (followed := profiles.spelled_out(held, given)) != held:
            self._share(followed, steady)  # This comes back here.
            return
        point = profiles.point(held, given)
        self.others.show_text(
            _("They are now held at the values below.") if given is None else _("Values in italics follow yours.")
        )
        forecast = profiles.forecast(point)
        self._show_forecast(profiles, forecast)
        self._show_note(profiles, point, bool(forecast.extrapolated[0]))
        self.reset.setEnabled(bool(held) or self.solver.goal is not None)
        axis, goal = profiles.target_axis(forecast, self.solver.goal), self.solver.goal
        shared = SharedState(axis, Ticks((), ()), forecast.values[0], forecast.extrapolated[0], goal, given)
        self.grid.show_point(point, shared, steady)
        self.solver.show_point(point, given, steady)
        self._scene_fits = self._has_room_for_scene()
        self.scene.setVisible(self._scene_fits)
        if self._scene_fits:
            threshold = self.document.project.threshold
            self.scene.show_held(profiles.sample, profiles.spelled_out(held, given), steady, threshold)

    def _given(self, profiles: Profiles) -> Given:
        given = {each.index for each in profiles.ranked if key_of(each.basis) in self._chosen and not each.derived}
        return given if self.follow.isChecked() else None

    def _notice_values_set_elsewhere(self, profiles: Profiles) -> None:
        """By the scene's sliders, or by a project that was opened."""
        if (values := self._what_if.values) is not self._known:
            before = {**profiles.held(profiles.point({})), **self._known}
            self._chosen = {
                column for column, value in values.items() if column in self._chosen or value != before.get(column)
            }
            self._known = values

    def _share(self, values: Held, dragging: bool = False) -> None:
        self._known = values
        self._what_if.set(values, True, dragging)

    def _choose_following(self, wanted: bool) -> None:
        self._follow_choice = wanted
        self._share_what_is_set()

    def _unset(self, index: int) -> None:
        if self._profiles:
            self._chosen.discard(self._profiles.sample.keys[index])
            self._share_what_is_set()

    def _share_what_is_set(self) -> None:
        values = {column: value for column, value in self._what_if.values.items() if column in self._chosen}
        if values and self._profiles:
            self._share(self._profiles.spelled_out(values))
        else:
            self._what_if.reset()

    def _show_forecast(self, profiles: Profiles, forecast: Curve) -> None:
        analysis = profiles.analysis
        limits = float(forecast.low[0]), float(forecast.high[0])
        value, low, high = forecast_in_words(analysis, float(forecast.values[0]), limits, profiles.predicts_rows)
        self.forecast.setText(value)
        undefined, limited = analysis.inference.undefined, bool(np.isfinite(forecast.low[0]))
        if undefined and not limited:
            name, explanation = _("No interval"), undefined.message
        elif analysis.spec.family == "logistic":
            name, explanation = _("{level} confidence interval"), _("Where the share of yes among many such rows lies.")
        elif profiles.predicts_rows:
            name, explanation = _("{level} prediction interval"), _("Where a new row with these values will lie.")
        elif analysis.spec.log_target:
            name = _("{level} confidence interval")
            explanation = _("Where the median of many such rows lies. One row's interval depends on its weight.")
        else:
            name = _("{level} confidence interval of the mean")
            explanation = _("Where the mean of many such rows lies. One row's interval depends on its weight.")
        self.interval_name.explanation = self.interval.explanation = explanation
        self.interval_name.show_text(name.format(level=analysis.spec.level_text))
        self.interval.show_text(_("{low} to {high}").format(low=low, high=high) if limited else explanation)

    def _show_note(self, profiles: Profiles, point: Floats, extrapolated: bool) -> None:
        self.note.explanation = _("The dots are fitted rows.")
        if extrapolated:
            self.note.explanation = _(
                "The forecast assumes that the pattern carries on, which the interval does not allow for."
            )
            text = "⚠ " + profiles.extrapolation_in_words(point)
        elif profiles.ranked:
            text = _("Drag a curve or type a value. Dotted parts are extrapolation.")
        else:
            text = _("With no feature, the model gives every row the same value.")
        self.note.show_text(text)
        theme = colours()
        _colour(self.note, theme.warning if extrapolated else theme.muted)
        _colour(self.forecast, theme.warning if extrapolated else theme.forecast)

    def _follow_selection(self) -> None:
        row = self._selected_row()
        self.start.setEnabled(row is not None)
        self.start.setText(_("Start from Row") if row is None else _("Start from Row {row:,}").format(row=row + 1))

    def _selected_row(self) -> int | None:
        """The only one, if the model can use all its features."""
        profiles, rows = self._profiles, self._selection.rows
        if not (profiles and len(rows) == 1 and self._selection.knows(profiles.analysis.table)):
            return None
        return int(rows[0]) if np.isfinite(profiles.row(rows[0])).all() else None

    def _start_from_row(self) -> None:
        if self._profiles and (row := self._selected_row()) is not None:
            self._chosen = {*self._profiles.sample.keys}
            self._share(self._profiles.held(self._profiles.row(row)))

    def _move(self, index: int, value: float, dragging: bool = False) -> None:
        if self._profiles:
            self._chosen.add(self._profiles.sample.keys[index])
            self._share(self._profiles.moved(self._what_if.values, index, value), dragging)

    def _go_to_answer(self, index: int, value: float) -> None:
        self._move(index, value)
        self.grid.reveal(index)

    def _keep(self) -> None:
        if profiles := self._profiles:
            self._what_if.row_asked.emit(profiles.cells(profiles.point(self._what_if.values, self._given(profiles))))

    def _reset(self) -> None:
        self.solver.set_goal(None)
        self._what_if.reset()

    def _forget(self) -> None:
        self._profiles, self._follow_choice, self._chosen, self._known = None, None, set(), {}
        self.solver.reset()
        self.search.clear()


def _colour(text: QWidget, colour: str) -> None:
    palette = QPalette()
    palette.setColor(text.foregroundRole(), QColor(colour))
    text.setPalette(palette)

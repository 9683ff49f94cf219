"""The landscape: the cost as contours or as a bowl with descent's path on it, and each coefficient's own path."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import isfinite, sqrt
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from engine.arrays import Floats
from engine.descent.history import RunHistory
from engine.descent.landscape import Landscape, by_weight, path_of
from engine.descent.settings import SCALING_NAMES
from engine.text.format import figure, in_sequence, roughly
from engine.text.translation import _
from gui.panels.landscape_controls import LandscapeControls
from gui.plots.contours import ContourPlot
from gui.plots.paths import PathsPlot
from gui.scene.bowl import BowlView
from gui.scene.gl.probe import missing_opengl
from gui.state.playback import Playback
from gui.theme import colours
from gui.widgets.contour_image import Trail
from gui.widgets.controls import ElidedLabel, label
from gui.widgets.throttle import Throttle

_CONTOURS, _BOWL, _PATHS = range(3)
_ZOOMS = (1 / 64, 1e9)
_ZOOM_KEYS: dict[int, float] = {Qt.Key.Key_Plus: 2, Qt.Key.Key_Equal: 2, Qt.Key.Key_Minus: 0.5}


class LandscapePage(QWidget):
    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self.landscape: Landscape | None = None
        self.bowl: BowlView | None = None
        self._wanted: list[str] = []
        """The names of the terms that the user chose."""
        self._bounds: Floats | None = None
        self._framed: RunHistory | None = None
        self._zoom, self._view_fixed = 1.0, False
        self._throttle = Throttle(self._draw, 60, self)

        self.contours, self.paths, self._no_bowl = ContourPlot(), PathsPlot(playback), label(muted=True)
        self._no_bowl.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for widget in (self.contours, self._no_bowl, self.paths):
            self._stack.addWidget(widget)
        self.readout, self.empty = ElidedLabel(muted=True), label(muted=True)
        self._content = QWidget()
        self._side = side = LandscapeControls()
        self.condition, self.shape, self.caption = side.notes
        self.views, self.terms, self.follow, self.units = side.views, side.terms, side.follow, side.units
        body = QGridLayout(self._content)
        body.setContentsMargins(0, 0, 0, 0)
        body.setVerticalSpacing(2)
        body.addWidget(self._stack, 0, 0)
        body.addWidget(self.readout, 1, 0)
        body.addWidget(self._side, 0, 1, 2, 1)
        body.setRowStretch(0, 1)
        body.setColumnStretch(0, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 6, 0)
        layout.addWidget(self._content, 1)
        layout.addWidget(self.empty, alignment=Qt.AlignmentFlag.AlignTop)

        playback.moved.connect(self._throttle.request)
        playback.state_changed.connect(self._throttle.flush)
        for plot in (self.contours, self.paths):
            plot.restyled.connect(self._draw)
        for changed in (self.views.idToggled, self.follow.toggled, self.units.toggled):
            changed.connect(self._throttle.request)
        for place, box in enumerate(self.terms):
            box.chosen.connect(partial(self._choose, place))
        self._side.zoom_in.clicked.connect(lambda: self.zoom_by(2))
        self._side.zoom_out.clicked.connect(lambda: self.zoom_by(0.5))
        self._side.show_all.clicked.connect(self.show_all)
        self.contours.chosen.connect(self._start_from)
        self.contours.pointed.connect(self._read_out)

    def view_state(self) -> dict[str, Any]:
        return {
            "view": self.views.checkedId(),
            "terms": self._wanted,
            "follow": self.follow.isChecked(),
            "units": self.units.isChecked(),
        }

    def restore_view(self, state: dict[str, Any]) -> None:
        self._wanted = [str(name) for name in state["terms"]]
        self.follow.setChecked(bool(state["follow"]))
        self.units.setChecked(bool(state["units"]))
        self.views.buttons()[state["view"]].setChecked(True)
        self._throttle.request()

    def zoom_by(self, factor: float) -> None:
        """Zoom about the optimum, which keeps its place in the view."""
        self._zoom, self._view_fixed = min(max(self._zoom * factor, _ZOOMS[0]), _ZOOMS[1]), True
        self._throttle.request()

    def show_all(self) -> None:
        self._bounds, self._zoom, self._view_fixed = None, 1.0, False
        self._throttle.request()

    def show_controls(self, wanted: bool) -> None:
        self._side.setVisible(wanted)

    def showEvent(self, event: QShowEvent) -> None:
        self._throttle.request()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.views.checkedId() != _PATHS:
            self.zoom_by(1.003 ** max(-600, min(event.angleDelta().y(), 600)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ZOOM_KEYS:
            self.zoom_by(_ZOOM_KEYS[event.key()])
        elif event.key() == Qt.Key.Key_Home:
            self.show_all()
        else:
            event.ignore()

    def _choose(self, place: int, index: int) -> None:
        """If the other axis has this coefficient, they swap."""
        names = [box.itemText(each) for box, each in zip(self.terms, self._shown(), strict=False)]
        if (name := self.terms[place].itemText(index)) == names[-1 - place]:
            names.reverse()
        names[place] = name
        self._wanted = names
        self._throttle.request()

    def _shown(self) -> tuple[int, ...]:
        return self.landscape.shown if self.landscape else ()

    def _start_from(self, values: Floats) -> None:
        if (landscape := self.landscape) and self._playback.snapshot.analysis:
            self._view_fixed = True
            self._playback.set_coefficients(landscape.objective.coefficients(landscape.theta_at(values)))
            self._playback.play()

    def _read_out(self, values: Floats | None) -> None:
        text = _("Click anywhere to start from there.")
        if self.landscape and values is not None:
            cost = self.landscape.objective.least_cost + float(self.landscape.gaps(*values))
            text = _("Start from θ = ({values}), where the cost is {cost}")
            amount = f"≈ {figure(cost, 3)}" if self.landscape.sample_size else figure(cost, 6)
            text = text.format(values=", ".join(map(figure, values)), cost=amount)
        self.readout.show_text(text)

    def _draw(self) -> None:
        if not self.isVisible():
            return
        snapshot = self._playback.snapshot
        history, analysis, refusal = snapshot.timeline.history, snapshot.analysis, snapshot.timeline.refusal
        self._content.setVisible(history is not None)
        self.empty.setVisible(history is None)
        if not (history and analysis):
            self.landscape = self.contours.landscape = self._framed = None
            waiting = _("The landscape appears here once there is something to fit.")
            self.empty.setText(refusal.message if refusal else waiting)
            return
        objective, view = history.run.objective, self.views.checkedId()
        every = analysis.design.encoding.labels
        names = [every[term] for term in objective.exact.free]
        landscape = self._landscape_for(history, names)
        if len(names) == 1 and view == _BOWL:
            view = _CONTOURS
        if view == _BOWL and not (self.bowl or self._no_bowl.text()):
            self._build_bowl()
        self._stack.setCurrentWidget((self.contours, self.bowl or self._no_bowl, self.paths)[view])
        self._arrange(view, landscape, names)
        self._describe(view, landscape, history)
        if view == _PATHS:
            drawn = sorted([*dict.fromkeys([*landscape.shown, *by_weight(objective)])][: len(colours().series)])
            self.paths.show_paths(
                history, {index: self._short(names[index]) for index in drawn}, not self.units.isChecked()
            )
            return
        trails = self._trails(landscape)
        assert self._bounds is not None
        titles = [_("θ of {term}").format(term=self._short(names[index])) for index in landscape.shown]
        self.contours.marks_optimum = not self._playback.session.answer_hidden
        if view == _CONTOURS:
            self.contours.name_axes(*[*titles, _("gap J − J*")][:2])
            self.contours.show_legend(self._legend(trails))
            self.contours.show_landscape(landscape, self._bounds / self._zoom, trails)
        elif self.bowl:
            self.bowl.legend, self.bowl.marks_optimum = self._legend(trails), self.contours.marks_optimum
            self.bowl.show_landscape(landscape, self._bounds / self._zoom, trails, titles)

    def _short(self, name: str) -> str:
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 9 * self.fontMetrics().height())

    def _landscape_for(self, history: RunHistory, names: list[str]) -> Landscape:
        """The old landscape while it is still valid, since the views cache their pictures of it."""
        objective, old = history.run.objective, self.landscape
        wanted = [names.index(name) for name in self._wanted if name in names]
        shown = tuple(dict.fromkeys(wanted + sorted(by_weight(objective)[:2])))[:2]
        # A click would otherwise set the other coefficients to their exact values.
        following = (self.follow.isChecked() or self._playback.session.answer_hidden) and len(names) > 2
        held = path_of(history, objective, self._playback.timeline.cursor).thetas[-1] if following else None
        if not old or old.objective is not objective or old.shown != shown:
            self._bounds, self._zoom, self._view_fixed = None, 1.0, False
        elif held is None and old.held is None:
            return old
        self.landscape = Landscape(objective, shown, held)
        return self.landscape

    def _trails(self, landscape: Landscape) -> list[Trail]:
        """Old paths first and the followed one last, on top. The bounds grow to hold them, unless fixed."""
        timeline, objective, theme = self._playback.timeline, landscape.objective, colours()
        earlier = [history for history in timeline.earlier if history.run.objective.exact is objective.exact]
        old = [path_of(history, objective) for history in earlier]
        old += [path_of(history, objective, timeline.cursor) for history in timeline.branches]
        paths = [path_of(history, objective, timeline.cursor) for history in timeline.histories]
        if self._bounds is None or not self._view_fixed:
            first = timeline.histories[0]
            kept = self._bounds if first is self._framed or timeline.branches else None
            framed = [path for path, each in zip(paths, timeline.histories, strict=True) if not each.run.diverges]
            self._framed, self._bounds = first, landscape.bounds(framed or paths, kept)
        live = [
            Trail(landscape.points(path.thetas), theme.series[k])
            for path, k in zip(paths, timeline.colours, strict=True)
        ]
        live.append(live.pop(timeline.focus))
        return [Trail(landscape.points(path.thetas), theme.muted, old=True) for path in old] + live

    def _legend(self, trails: list[Trail]) -> list[tuple[str, str]]:
        histories, theme = self._playback.timeline.histories, colours()
        names = [history.label for history in histories] if len(histories) > 1 else [_("path")]
        key = [("— " + name, theme.series[k]) for name, k in zip(names, self._playback.timeline.colours, strict=False)]
        key += [("○ " + _("optimum"), theme.exact)] * (not self._playback.session.answer_hidden)
        return key + [("— " + _("earlier paths"), theme.muted)] * trails[0].old

    def _build_bowl(self) -> None:
        if missing := missing_opengl():
            self._no_bowl.setText(missing)
            return
        self.bowl = BowlView()
        self._stack.addWidget(self.bowl)
        self.bowl.restyled.connect(self._draw)

    def _arrange(self, view: int, landscape: Landscape, names: list[str]) -> None:
        for box, index in zip(self.terms, landscape.shown, strict=False):
            box.offer(dict(enumerate(names)))
            if not box.view().isVisible():
                box.show_value(index)
        self.views.button(_BOWL).setEnabled(len(names) > 1)
        for box in self.terms:
            box.setVisible(len(names) > 1 and (view != _PATHS or len(names) > len(colours().series)))
        self.follow.setVisible(len(names) > 2 and view != _PATHS and not self._playback.session.answer_hidden)
        self._side.zooms.setVisible(view != _PATHS)
        self.units.setVisible(view == _PATHS)
        self.readout.setVisible(view == _CONTOURS)
        if not self.readout.whole:
            self._read_out(None)

    def _describe(self, view: int, landscape: Landscape, history: RunHistory) -> None:
        objective, count = landscape.objective, len(landscape.objective.optimum)
        scaling = _(SCALING_NAMES[history.run.setup.settings.scaling])
        heading = _("Condition number: {number} ({scaling})")
        self.condition.setText(heading.format(number=_amount(objective.condition), scaling=scaling))
        stretch = sqrt(landscape.condition)
        if stretch < 1.05:
            shape = _("Over these two it is {number}: a round bowl.")
        elif stretch < 3:
            shape = _("Over these two it is {number}: a bowl {times} times as long as it is wide.")
        else:
            shape = _("Over these two it is {number}: a canyon {times} times as long as it is wide.")
        shape = shape.format(number=_amount(landscape.condition), times=_amount(stretch))
        self.shape.setText(shape if view != _PATHS and count > 1 else "")
        if view == _PATHS:
            text = _("Dashed lines are the exact values. Drag along the plot to rewind.")
            if count > (most := len(colours().series)):
                more = _("Of {count:,} coefficients, these are the two chosen and the {rest} that matter most.")
                text = in_sequence([text, more.format(count=count, rest=most - 2)])
        elif count <= 2:
            text = _("The model has no other coefficients, so this is the whole cost.")
        elif landscape.held is None:
            text = _(
                "The other coefficients are held at their exact values. Descent moves them too, so the path is its "
                "shadow on this slice, and can seem to go uphill."
            )
        else:
            text = _(
                "The other coefficients are held where descent has them now. The slice shifts as they move, and the "
                "dot always stands at its true cost."
            )
        if history.run.status == "diverged" and view != _PATHS:
            text = _("The path really does climb: α is so high that steps cross the valley and land higher up.")
        if objective.lasso is not None and view != _PATHS:
            text = in_sequence([text, _("The lasso adds a crease wherever a coefficient is 0.")])
        self.caption.setText(in_sequence([*(_approximations(landscape) if view != _PATHS else ()), text]))
        self._side.fit_notes()


def _approximations(landscape: Landscape) -> Iterator[str]:
    if landscape.sample_size:
        yield _("Estimated from a sample of {count:,} rows.").format(count=landscape.sample_size)
    if not landscape.objective.is_quadratic:
        yield _("The condition numbers are those at the optimum.")
    if not landscape.objective.is_bounded and len(landscape.shown) == 2:
        yield _("Heights are on a log scale.")


def _amount(value: float) -> str:
    return "∞" if not isfinite(value) else figure(value, 2) if value < 100 else roughly(value)

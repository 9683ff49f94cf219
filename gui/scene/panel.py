"""The scene with its controls and caption."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QImage, QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from engine.analysis.sampling.samples import Samples
from engine.scene.caption import caption, out_of_view_note, score
from engine.scene.content import SceneContent
from engine.scene.picture import WHOLE, Picture
from engine.scene.settings import CameraPose, SceneSettings
from engine.scene.shown_rows import ShownRows, column_of, separated_rows
from engine.text.translation import _
from engine.worker import JobLane
from gui.scene.backdrop import tick_font
from gui.scene.drawing.pointer import DrawingPointer
from gui.scene.drawing.tool import DrawingTool
from gui.scene.gl.items import DrawingError
from gui.scene.gl.probe import missing_opengl
from gui.scene.hold_slider import HoldSlider
from gui.scene.image import captioned_image
from gui.scene.options import OptionsMenu
from gui.scene.overlay import Overlay
from gui.scene.plane_animation import PlaneAnimation
from gui.scene.pointer import Pointer
from gui.scene.view import SceneView
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.widgets.controls import Choice, ElidedLabel, label
from gui.widgets.image_actions import image_actions


@dataclass(frozen=True)
class _State:
    pose: CameraPose = field(default_factory=CameraPose)
    look: SceneSettings = field(default_factory=SceneSettings)  # These names are keys in project files.
    features: tuple[int, ...] = ()
    held: dict[int, float | str] = field(default_factory=dict)
    marked: bool = False
    """These two are the session's what-if, and are filled in only to be saved."""
    drawing: dict[int, tuple[float, float]] = field(default_factory=dict)
    """The axes' ranges, if points are being drawn."""


class ScenePanel(QWidget):
    """`actions()` has what belongs in a View menu; nothing where OpenGL is missing."""

    def __init__(self, playback: Playback, selection: Selection) -> None:
        super().__init__()
        self._playback, self._selection = playback, selection
        self._state, self._animation, self.lane = _State(), PlaneAnimation(self), JobLane(self)
        self._what_if, self._what_if_pending = playback.session.what_if, False
        self._asked: object = None
        self._window, self._focus = WHOLE, 0
        self._racers: tuple[tuple[str, int], ...] = ()
        self._samples: Samples | None = None
        self.view: SceneView | None = None
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        if missing := missing_opengl():
            layout.addWidget(_message("scene", missing))
            return

        view = self.view = SceneView()
        view.setObjectName("scene")
        view.setAccessibleName(_("3D scene"))
        view.setMinimumSize(260, 110)
        self.pointer = Pointer(view, playback, selection)
        self.options = OptionsMenu(view, playback.session.document, self)
        self.draw = DrawingTool(view, playback, selection)
        DrawingPointer(view, self.draw, self.pointer)
        self.draw.changed.connect(self._change)
        self.options.insertMenu(self.options.actions()[0], self.draw.menu)
        pictures = image_actions(view, self._drawn)
        self.options.addActions(pictures)
        self.options.setTitle(_("&Picture"))
        self.addActions([self.draw.menu.menuAction(), self.options.menuAction()])
        view.addActions([*selection.row_actions(view), *pictures])
        self._place(view, layout)

        self.options.chosen.connect(lambda look: self._change(look=look))
        self.hold_slider.held.connect(self._hold)
        self.hold_slider.slider.sliderReleased.connect(self._rebuild_picture)
        self.pointer.changed.connect(self._follow_pointer)
        self._animation.moved.connect(self._show_models)
        view.pose_changed.connect(self._follow_pose)
        playback.moved.connect(self._follow)
        playback.session.document.replaced.connect(self._forget)
        playback.session.document.changed.connect(self._show_threshold)
        playback.session.hiding_changed.connect(self._change)
        selection.changed.connect(self._show_selection)
        selection.changed.connect(self._show_notice)
        self._what_if.changed.connect(self._follow_what_if)
        self._show_sample(None)

    @property
    def picture(self) -> Picture | None:
        return self.view.content.picture if self.view and self.view.content else None

    def show_samples(self, samples: Samples | None) -> None:
        self._samples = samples
        if self.view and (content := self.view.content):
            self.view.show_content(replace(content, samples=samples))

    @property
    def _settings(self) -> SceneSettings:
        return self._state.look.without_answer() if self._playback.session.answer_hidden else self._state.look

    def settle(self) -> None:
        """Finish the picture and any animation, so that the plane shows exactly the current model."""
        self.lane.wait()
        if self._what_if_pending:
            self._rebuild_picture()
        self._animation.settle()
        if self.view:
            self.view.settle()

    def image(self, width: int, height: int) -> QImage | None:
        """The scene as it stands, with its caption. None if OpenGL is missing, or cannot draw it."""
        with suppress(DrawingError):
            return self._drawn(width, height) if self.view else None
        return None

    def _drawn(self, width: int, height: int) -> QImage:
        assert self.view
        self.settle()
        return captioned_image(self.view, self.caption.text(), tick_font(self.font()), width, height)

    def view_state(self) -> dict[str, Any]:
        state = replace(self._state, pose=self.view.pose) if self.view else self._state
        table = self._playback.session.document.table  # A held level is a cell of a column that may have gone.
        held = {key: level for key, level in self._what_if.values.items() if table.find(column_of(key)) is not None}
        state = replace(state, held=held, marked=self._what_if.marked)
        state = replace(state, drawing=dict(self.draw.ranges or {})) if self.view else state
        return dict(msgspec.json.decode(msgspec.json.encode(state)))

    def restore_view(self, state: dict[str, Any]) -> None:
        try:  # By way of JSON, which has no NaN and no infinity.
            self._state = msgspec.json.decode(msgspec.json.encode(state), type=_State)
        except msgspec.MsgspecError as error:
            raise ValueError(str(error)) from error
        self._what_if.set(self._state.held, self._state.marked)
        if self.view:
            self.view.set_pose(self._state.pose)
            self.draw.resume(self._state.drawing)
            self._change()

    def showEvent(self, event: QShowEvent) -> None:
        if self._what_if_pending:
            self._rebuild_picture()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.view:
            self.notice.restyle()
        if event.type() == QEvent.Type.FontChange and self.view:
            for small in (self.caption, self.hint):
                small.setFont(tick_font(self.font()))
            QTimer.singleShot(0, self, self._show_notice)  # Once the font has reached it.
        super().changeEvent(event)

    def _place(self, view: SceneView, layout: QVBoxLayout) -> None:
        self.empty = _message("scene_empty", _("The points and the plane appear here once there is something to fit."))
        self.notice, self.caption, self.hint = Overlay(view), label(muted=True), ElidedLabel(muted=True)
        for small in (self.caption, self.hint):
            small.setFont(tick_font(self.font()))
        QGridLayout(view).addWidget(self.empty)
        self.hold_slider, self.features = HoldSlider(), (Choice(_("Feature across")), Choice(_("Feature in depth")))
        controls, foot = QHBoxLayout(), QHBoxLayout()
        for row in (controls, foot):
            row.setContentsMargins(6, 0, 4, 0)
            row.setSpacing(4)
        for place, box in enumerate(self.features):
            box.setToolTip(box.accessibleName())
            box.setMaximumWidth(190)
            box.setMinimumWidth(56)
            box.chosen.connect(partial(self._choose, place))
            controls.addWidget(box, 2)
        controls.addWidget(self.hold_slider, 6)
        more = QPushButton(_("Show"), flat=True)
        more.setAccessibleName(_("Scene options"))
        more.setMenu(self.options)
        for widget in (self.caption, self.hint, more):
            foot.addWidget(widget, widget is not more)
        layout.addWidget(self.draw)
        layout.addWidget(view, 1)
        layout.addLayout(controls)
        layout.addLayout(foot)

    def _forget(self) -> None:
        """Another project has other columns."""
        assert self.view
        self.pointer.cancel()
        self._state = _State(look=replace(self._state.look, colour_by="none"))
        self.view.set_pose(replace(self.view.pose, window=WHOLE))

    def _change(self, **changes: Any) -> None:
        self._state = replace(self._state, **changes)
        if not self._resample():
            self._rebuild_picture()

    def _hold(self, column: int, value: float | str | None) -> None:
        held = {other: kept for other, kept in self._what_if.values.items() if other != column}
        self._what_if.set(held if value is None else held | {column: value}, self._what_if.marked)

    def _follow_what_if(self) -> None:
        """Out of sight, the scene must not slow the dragging of a curve."""
        self._what_if_pending = True
        if self.isVisible():
            self._rebuild_picture()

    def _choose(self, place: int, chosen: int) -> None:
        """Show the chosen feature on this axis. If the other axis has it, they swap."""
        assert self.picture
        columns = list(self.picture.sample.columns[:-1])
        if chosen == columns[1 - place]:
            columns.reverse()
        columns[place] = chosen
        self._change(features=tuple(columns))

    def _resample(self) -> bool:
        """Whether a new sample was needed."""
        analysis, colour_by = self._playback.snapshot.analysis, self._settings.colour_by
        analysis = analysis if analysis and analysis.spec.time is None else None  # A chart takes the scene's place.
        features = self.draw.drawing.columns[:-1] if self.draw.drawing else self._state.features
        document, refusal = self._playback.session.document, self._playback.snapshot.refusal
        separated = refusal is not None and refusal.code == "separation"
        asked = (document.table, document.spec) if separated else analysis, features, colour_by
        if asked == self._asked:
            return False
        self._asked = asked
        self.lane.cancel()
        if analysis and self.picture and analysis.spec == self.picture.analysis.spec:
            features += self.picture.sample.columns[:-1]  # An edit of the cells does not change the axes.
        if analysis or separated:  # Always in a job, so that the coefficients need not wait for the scene.
            table, spec = document.table, document.spec
            self.lane.start(
                lambda: ShownRows(analysis, features, colour_by) if analysis else separated_rows(table, spec, features),
                self._show_sample,
                lambda _why: self._show_sample(None),
            )
        else:
            self._show_sample(None)
        return True

    def _follow(self) -> None:
        if not self._resample():
            self._animate(jump=self._playback.timeline.cursor is not None or self.pointer.drag is not None)

    def _animate(self, jump: bool) -> None:
        timeline = self._playback.timeline
        if self.picture and self.picture.analysis is self._playback.snapshot.analysis:
            models = timeline.models
            self._racers = tuple(zip((name for name, _settings in timeline.entrants), timeline.colours, strict=False))
            self._focus = timeline.focus
            self._animation.go(np.array(models) if models else None, jump)

    def _follow_pose(self) -> None:
        if self.view and self.view.pose.window != self._window:
            self._rebuild_picture()

    def _follow_pointer(self) -> None:
        if self.pointer.drag:
            self._show_notice()
        else:
            self._rebuild_picture()

    def _rebuild_picture(self) -> None:
        self._show_sample(self.picture.sample if self.picture else None)

    def _show_sample(self, sample: ShownRows | None) -> None:
        assert self.view
        if sample and self.picture and sample.columns != self.picture.sample.columns:
            self._window = WHOLE
            self.view.set_pose(replace(self.view.pose, window=WHOLE))
        old, look, self._window = self.view.content, self._settings, self.view.pose.window
        hidden = self._playback.session.answer_hidden
        steady = self.pointer.drag or self.hold_slider.slider.isSliderDown()
        like, what_if, self._what_if_pending = self.picture if steady else None, self._what_if, False
        generator = self._playback.session.document.project.generator
        frames = self.draw.ranges, generator.spans if generator else None
        marked = what_if.marked and not hidden
        picture = Picture(sample, what_if.values, self._window, like, marked, *frames) if sample else None
        if picture and old and old.picture.analysis is picture.analysis:
            self.view.show_content(replace(old, picture=picture, settings=look, selected=None, answer_hidden=hidden))
        else:
            self._animation.coefficients = None
            dragged = old.dragged if old and picture and self._selection.knows(old.picture.analysis.table) else None
            if picture:
                content = SceneContent(picture, look, dragged=dragged, answer_hidden=hidden)
                self.view.show_content(replace(content, generator=generator, samples=self._samples))
            else:
                self.view.show_content(None)
        self.draw.refresh()
        self._show_threshold()
        self._show_controls(picture)
        self._show_selection()
        self._animate(jump=True)
        self._show_notice()

    def _show_controls(self, picture: Picture | None) -> None:
        assert self.view
        self.empty.setVisible(picture is None and not self.draw.drawing)
        self.options.show_settings(self._state.look)
        only_points = bool(self.view.content and self.view.content.only_points)
        self.hold_slider.show_picture(None if only_points else picture)
        for place, box in enumerate(self.features):
            box.setVisible(bool(picture and len(picture.sample.choices) > 2))
            if picture and len(picture.sample.choices) > 2:
                sources = picture.analysis.design.encoding.inputs
                box.offer({picture.sample.keys[index]: sources[index].name for index in picture.sample.choices})
                box.show_value(picture.sample.columns[place])
        names = [axis.name for axis in picture.axes] if picture else []
        description = _("{target} against {features}")
        self.view.setAccessibleDescription(
            description.format(target=names[-1], features=_(", ").join(names[:-1])) if names else self.empty.text()
        )
        hint = _("Click a point, then drag it. Shift-drag selects several.")
        self.hint.show_text(hint if picture and not self.draw.drawing else "")
        no_fit = _("The model has no estimates, so only the points are drawn.")
        self.caption.setText(no_fit if only_points else caption(picture, self._settings) if picture else "")
        if note := self.draw.caption():
            self.caption.setText(note)
        self.caption.setVisible(bool(self.caption.text()))
        self.hint.setVisible(not self.caption.text())

    def _show_models(self) -> None:
        if (
            self.view
            and (content := self.view.content)
            and content.picture.analysis is self._playback.snapshot.analysis
        ):
            self.view.show_content(
                replace(content, models=self._animation.coefficients, focus=self._focus, racers=self._racers)
            )
            self._show_notice()

    def _show_notice(self) -> None:
        assert self.view
        content, run, text = self.view.content, self._playback.timeline.run, self.pointer.note
        if content and not (text or content.only_points):
            by_hand = run and self._playback.snapshot.paused and not run.step and run.fit.coefficients.any()
            text = out_of_view_note(content.picture, content.coefficients) or (
                score(content.picture, run, content.answer_hidden) if run and by_hand else ""
            )
        text = self.pointer.note or f"{text} {self.draw.note()}".strip()
        self.notice.show_text(text, visible=bool(text))
        if text:
            left, top = self.view.camera().margins[:2] if content else (0, 0)
            left = round(left) + 3 if self.view.flat else 4
            self.notice.place(left, round(top) + 1, self.view.width() - left - 4)

    def _show_threshold(self) -> None:
        threshold = self._playback.session.document.project.threshold
        if self.view and (content := self.view.content) and content.threshold != threshold:
            self.view.show_content(replace(content, threshold=threshold))

    def _show_selection(self) -> None:
        if self.view and (content := self.view.content) and self._selection.knows(content.picture.analysis.table):
            self.view.show_content(replace(content, selected=content.picture.points_of(self._selection.rows)))


def _message(name: str, text: str) -> QLabel:
    made = label(text, muted=True)
    made.setObjectName(name)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    made.setMargin(24)
    return made

"""What a lesson reads from the window and does to it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

from PySide6.QtGui import QAction, QImage, QPainter
from PySide6.QtWidgets import QWidget

from engine.lessons.facts import Switch, model_facts, sample_facts
from engine.scene.settings import FROM_THE_TOP, CameraPose
from gui.pages.model import ModelPanel
from gui.pages.views import Views
from gui.scene.panel import ScenePanel
from gui.state.playback import Playback
from gui.state.sampling import Sampling
from gui.theme import colours
from gui.widgets.throttle import Throttle
from gui.widgets.widget_image import settle_layouts

_COMPARISONS = {"degrees": "degrees", "each_feature": "features"}


class LessonControls:
    def __init__(
        self,
        playback: Playback,
        sampling: Sampling,
        views: Views,
        model: ModelPanel,
        scene: ScenePanel,
        figures: Callable[[], list[QWidget | None]],
        has_work: Callable[[], bool],
    ) -> None:
        """`figures` are what a picture shows of the window, from the top down."""
        self.playback, self.views, self._model, self._scene = playback, views, model, scene
        self.sampling, self._figures, self.has_work = sampling, figures, has_work
        self.switches: dict[Switch, QAction] = {}
        self._before: dict[Switch, bool] = {}
        self._wanted: Mapping[Switch, bool] = {}

    def facts(self, wanted: Collection[str]) -> dict[str, Any]:
        """Empty while the model is being fitted, or is refused."""
        timeline, analysis = self.playback.timeline, self.playback.snapshot.current
        if analysis is None:
            return {}
        return {
            **model_facts(self.playback.session.document.project, analysis, timeline.run, wanted),
            **sample_facts(self.sampling.samples),
            **{name: control.isChecked() for name, control in self.switches.items()},
            "rewound": timeline.cursor is not None,
            "racing": bool(timeline.entrants),
            "page": self.views.front,
        }

    def set_switches(self, wanted: Mapping[Switch, bool]) -> None:
        """One that is no longer named goes back to how it was. One that the learner changed meanwhile is left."""
        for name, control in self.switches.items():
            if wanted.get(name) == self._wanted.get(name):
                continue
            before = self._before.setdefault(name, control.isChecked()) if name in wanted else self._before.pop(name)
            if wanted.get(name, before) != control.isChecked():
                control.trigger()
        self._wanted = wanted

    def assume_usual_switches(self, names: Collection[Switch]) -> None:
        """For a recovered lesson, whose view has these as the lesson set them, and not as they were before it."""
        self._before = {name: name == "cost_plot" for name in names}

    def reset_view(self) -> None:
        """To the page and camera that a lesson's first step assumes."""
        self.views.open("model")
        self._model.more.restore_view(False)
        if self._scene.view:
            self._scene.view.set_pose(CameraPose())

    def picture(self) -> QImage:
        """Of the figures on show, once they have caught up with the model."""
        self._scene.settle()
        figures = [each for each in self._figures() if each and each.isVisible()]
        for pane in filter(None, (each.parentWidget() for each in figures)):
            for throttle in pane.findChildren(Throttle):
                throttle.flush()
        settle_layouts()
        parts = [each.grab().toImage() for each in figures]
        width, top = max((part.width() for part in parts), default=0), 0
        image = QImage(width, sum(part.height() for part in parts), QImage.Format.Format_RGB32)
        image.fill(colours().background)
        for part in parts:
            part.setDevicePixelRatio(1)
            with QPainter(image) as painter:
                painter.drawImage(0, top, part)
            top += part.height()
        return image

    def can_show(self, name: str) -> bool:
        """Whether showing it would change anything."""
        if name == "options":
            return not self._model.more.view_state()
        if mode := _COMPARISONS.get(name):
            return self.views.front != "comparison" or not self.views.open("comparison").modes[mode].isChecked()
        if name == "top" and (view := self._scene.view):
            return self.views.front != "model" or view.pose.elevation != FROM_THE_TOP.elevation
        return name in self.views.pages and name != self.views.front

    def show(self, name: str) -> None:
        if name == "options":
            self._model.more.heading.click()
        elif mode := _COMPARISONS.get(name):
            self.views.open("comparison").modes[mode].click()
        elif name == "top" and (view := self._scene.view):
            self.views.open("model")
            view.animate_to(FROM_THE_TOP)
        else:
            self.views.open(name)

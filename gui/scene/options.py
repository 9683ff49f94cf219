"""The scene's menu."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from engine.scene.settings import FROM_THE_TOP, CameraPose, SceneSettings
from engine.text.translation import _
from gui.scene.view import SceneView
from gui.state.document import Document
from gui.widgets.controls import action


class OptionsMenu(QMenu):
    chosen = Signal(object)
    """The user wants this `SceneSettings`."""

    def __init__(self, view: SceneView, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._view, self._document, self._settings = view, document, SceneSettings()
        self._marks: dict[QAction, tuple[str, Any]] = {}
        kinds = {
            "floor": _("Lines to the Floor"),
            "plane": _("Residuals as Lines"),
            "squares": _("Residuals as Squares"),
            "none": _("No Lines"),
        }
        self._offer(self, "drops", kinds)
        self.addSeparator()
        self.colours = self.addMenu(_("Colour Points By"))
        self.colours.aboutToShow.connect(self._list_colours)
        self._list_colours()
        switches = {"confidence": _("Confidence Band"), "prediction": _("Prediction Band"), "handles": _("Handles")}
        for field, text in switches.items():
            self.addAction(self._mark(action(self, text, partial(self._toggle, field), name=field), field, True))
        self.addSeparator()

        self._angles = self.addMenu(_("Look From"))
        for name, text, run in (
            ("front", _("The Front"), partial(view.animate_to, CameraPose(0, -90, orthographic=True))),
            ("side", _("The Side"), partial(view.animate_to, CameraPose(0, 0, orthographic=True))),
            ("top", _("The Top"), partial(view.animate_to, FROM_THE_TOP)),
            ("edge", _("The Plane's Edge"), view.look_edge_on),
        ):
            self._angles.addAction(action(self, text, run, name=f"look_{name}"))
        self._parallel = action(self, _("Orthographic"), self._toggle_projection, name="orthographic")
        self._parallel.setCheckable(True)
        self.addAction(self._parallel)
        self.addAction(action(self, _("Zoom In"), lambda: view.zoom_by(1.2), name="zoom_in"))
        self.addAction(action(self, _("Zoom Out"), lambda: view.zoom_by(1 / 1.2), name="zoom_out"))
        self.addAction(action(self, _("Reset View"), view.reset, "Ctrl+0", "reset_view"))
        self.addSeparator()
        view.pose_changed.connect(lambda: self._parallel.setChecked(view.pose.orthographic))

    def show_settings(self, settings: SceneSettings) -> None:
        self._settings = settings
        for each, (field, value) in self._marks.items():
            each.setChecked(getattr(settings, field) == value)
            if value == "squares":
                each.setEnabled(not self._view.content or self._view.content.picture.kept == "difference")
        for each in (self._angles.menuAction(), self._parallel):
            each.setEnabled(not self._view.flat)

    def _mark(self, made: QAction, field: str, value: object) -> QAction:
        made.setCheckable(True)
        made.setChecked(getattr(self._settings, field) == value)
        self._marks[made] = field, value
        return made

    def _offer(self, menu: QMenu, field: str, choices: Mapping[Any, str]) -> None:
        group = menu.findChild(QActionGroup) or QActionGroup(menu)
        for value, text in choices.items():
            made = action(menu, text.replace("&", "&&"), partial(self._choose, field, value), name=f"{field}_{value}")
            menu.addAction(group.addAction(self._mark(made, field, value)))

    def _list_colours(self) -> None:
        self._marks = {each: mark for each, mark in self._marks.items() if mark[0] != "colour_by"}
        self.colours.clear()
        self._offer(
            self.colours, "colour_by", {"none": _("Nothing"), "residual": _("Residual"), "influence": _("Influence")}
        )
        self.colours.addSeparator()
        self._offer(self.colours, "colour_by", {column.id: column.name[:60] for column in self._document.table.columns})

    def _choose(self, field: str, value: Any) -> None:
        self.chosen.emit(replace(self._settings, **{field: value}))

    def _toggle(self, field: str) -> None:
        self._choose(field, not getattr(self._settings, field))

    def _toggle_projection(self) -> None:
        self._view.set_pose(replace(self._view.pose, orthographic=self._parallel.isChecked()))

"""The scene with its controls and caption."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QActionGroup, QColor, QPalette
from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from engine.language import _
from engine.model.surface import Picture
from gui.playback import Playback
from gui.scene.backdrop import tick_font
from gui.scene.caption import caption, whereabouts
from gui.scene.glide import Glide
from gui.scene.support import missing_opengl
from gui.selection import Selection
from gui.theme import colours

if TYPE_CHECKING:
    from gui.scene.view import SceneView


class ScenePanel(QWidget):
    """`actions()` has what belongs in a View menu; nothing where OpenGL is missing."""

    def __init__(self, playback: Playback, selection: Selection, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._playback, self._selection = playback, selection
        self._columns: list[int] = []
        self._glide = Glide(self)
        self.view: SceneView | None = None
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        if missing := missing_opengl():
            label = _label("scene", missing)
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            label.setMargin(24)
            layout.addWidget(label)
            return

        from gui.scene.view import SceneView

        view = self.view = SceneView()
        view.setObjectName("scene")
        view.setAccessibleName(_("3D scene"))
        view.setMinimumSize(260, 170)
        self.empty = _label("scene_empty", _("The points and the plane appear here once there is something to fit."))
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notice, self.caption = _label("scene_notice"), _label("scene_caption")
        self.notice.setFont(tick_font(self.font()))
        self.caption.setFont(tick_font(self.font()))
        self.caption.setContentsMargins(6, 0, 6, 0)
        overlay = QGridLayout(view)
        overlay.setContentsMargins(6, 4, 6, 4)
        overlay.addWidget(self.empty, 0, 0)
        overlay.addWidget(self.notice, 0, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        layout.addWidget(view, 1)
        layout.addWidget(self.caption)
        layout.addLayout(self._controls(view))

        self._glide.moved.connect(self._show_surface)
        playback.moved.connect(self._follow)
        playback.session.document.replaced.connect(self._columns.clear)
        selection.changed.connect(self._show_selection)
        self._tint()
        self._show_picture()

    def settle(self) -> None:
        """End any glide, so that the plane stands exactly on the model."""
        self._glide.settle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.view:
            self._tint()
        super().changeEvent(event)

    def _controls(self, view: SceneView) -> QHBoxLayout:
        self.features = _chooser("scene_x", _("Feature across")), _chooser("scene_y", _("Feature in depth"))
        for place, box in enumerate(self.features):
            box.activated.connect(lambda _index, place=place: self._choose(place))
        self.drops = _chooser("scene_drops", _("Drop lines"))
        self.drops.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.drops.setMinimumWidth(80)
        self._drop_actions = QActionGroup(self)
        self.drops.activated.connect(lambda index: self._drop_actions.actions()[index].trigger())
        self._drop_actions.triggered.connect(self._show_drops)
        kinds = {"floor": _("Lines to the floor"), "plane": _("Lines to the plane"), "none": _("No drop lines")}
        for kind, text in kinds.items():
            action = self._action(f"drops_{kind}", text)
            action.setData(kind)
            action.setCheckable(True)
            action.setChecked(kind == view.drops)
            self._drop_actions.addAction(action)
            self.drops.addItem(text, kind)

        self.addAction(separator := QAction(self))
        separator.setSeparator(True)
        zoom_in = self._action("zoom_in", _("Zoom in"))
        zoom_out = self._action("zoom_out", _("Zoom out"))
        reset = self._action("reset_view", _("Reset view"))
        reset.setShortcut("Ctrl+0")
        reset.setToolTip(_("Drag or use the arrow keys to orbit; scroll or press + and − to zoom. This undoes both."))
        zoom_in.triggered.connect(lambda: view.zoom_by(1.2))
        zoom_out.triggered.connect(lambda: view.zoom_by(1 / 1.2))
        reset.triggered.connect(view.reset)
        self._camera_actions = zoom_in, zoom_out, reset
        button = QToolButton()
        button.setDefaultAction(reset)
        button.setAccessibleName(reset.text())

        row = QHBoxLayout()
        row.setContentsMargins(4, 0, 4, 2)
        row.setSpacing(4)
        for box in self.features:
            box.setMaximumWidth(190)
            row.addWidget(box, 10)
        row.addStretch(1)
        row.addWidget(self.drops)
        row.addWidget(button)
        return row

    def _action(self, name: str, text: str) -> QAction:
        action = QAction(text, self)
        action.setObjectName(name)
        self.addAction(action)
        return action

    def _tint(self) -> None:
        theme = colours()
        for label, colour in ((self.empty, theme.muted), (self.caption, theme.muted), (self.notice, theme.current)):
            palette = label.palette()
            palette.setColor(QPalette.ColorRole.WindowText, QColor(colour))
            label.setPalette(palette)

    def _follow(self) -> None:
        assert self.view
        picture, fit = self.view.picture, self._playback.fit
        self.view.race = [self._playback.shown(track).fit.coefficients for track in self._playback.tracks]
        self.view.focus = self._playback.focus
        if (picture and picture.analysis) is not self._playback.analysis:
            self._show_picture()
        else:
            self._glide.go(fit.coefficients if fit else None, jump=self._playback.cursor is not None)

    def _choose(self, place: int) -> None:
        """Show the chosen feature on this axis. If the other axis has it, they swap."""
        assert self.view and self.view.picture
        sources = self.view.picture.analysis.design.encoding.inputs
        columns = [sources[index].column for index in self.view.picture.shown]
        chosen = self.features[place].currentData()
        if chosen == columns[1 - place]:
            columns.reverse()
        columns[place] = chosen
        self._columns[:] = columns
        self._show_picture()

    def _show_picture(self) -> None:
        assert self.view
        analysis, fit = self._playback.analysis, self._playback.fit
        picture = Picture(analysis, self._columns) if analysis else None
        self.view.show_picture(picture)
        self._glide.go(fit.coefficients if fit else None, jump=True)
        self.empty.setVisible(picture is None)
        # Above a flat plot there is one free line; beside the box, a free corner.
        self.notice.setWordWrap(bool(picture and not picture.flat))
        self.notice.setFixedWidth(self.fontMetrics().averageCharWidth() * (17 if self.notice.wordWrap() else 55))
        self.drops.setEnabled(picture is not None)
        for action in self._camera_actions:
            action.setEnabled(picture is not None and not picture.flat)
        for place, box in enumerate(self.features):
            box.clear()
            if picture and len(picture.choices) > 2:
                for index in picture.choices:
                    source = picture.analysis.design.encoding.inputs[index]
                    box.addItem(source.name, source.column)
                box.setCurrentIndex(picture.choices.index(picture.shown[place]))
            box.setVisible(box.count() > 0)
        names = [axis.name for axis in picture.axes] if picture else []
        description = _("{target} against {features}")
        self.view.setAccessibleDescription(
            description.format(target=names[-1], features=_(", ").join(names[:-1])) if names else self.empty.text()
        )
        self._show_caption()
        self._show_selection()

    def _show_surface(self) -> None:
        if self.view:
            picture, coefficients = self.view.picture, self._glide.coefficients
            self.view.show_surface(coefficients)
            self.notice.setText(whereabouts(picture, coefficients) if picture and coefficients is not None else "")
            self.notice.setVisible(bool(self.notice.text()))

    def _show_drops(self, action: QAction) -> None:
        assert self.view
        self.drops.setCurrentIndex(self.drops.findData(action.data()))
        self.view.show_drops(action.data())
        self._show_caption()

    def _show_caption(self) -> None:
        assert self.view
        self.caption.setText(caption(self.view.picture, self.view.drops != "none") if self.view.picture else "")
        self.caption.setVisible(bool(self.caption.text()))

    def _show_selection(self) -> None:
        assert self.view
        picture = self.view.picture
        if picture is None:
            self.view.show_selected(np.empty((0, 3)))
        elif picture.analysis.table.row_ids is self._playback.session.document.table.row_ids:
            self.view.show_selected(picture.place_selected(self._selection.rows))


def _label(name: str, text: str = "") -> QLabel:
    label = QLabel(text)
    label.setObjectName(name)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    return label


def _chooser(name: str, purpose: str) -> QComboBox:
    box = QComboBox()
    box.setObjectName(name)
    box.setAccessibleName(purpose)
    box.setToolTip(purpose)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(4)
    return box

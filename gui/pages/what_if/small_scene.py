"""The scene beside the curves: the exact surface, with the what-if point on it."""

from __future__ import annotations

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from engine.scene.content import SceneContent
from engine.scene.picture import Picture
from engine.scene.settings import SceneSettings
from engine.scene.shown_rows import Held, ShownRows
from engine.text.translation import _
from gui.scene.view import SceneView

_SETTINGS = SceneSettings(drops="none", handles=False)


class SmallScene(SceneView):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("3D scene"))
        self._last_position = QPointF()

    def show_held(self, sample: ShownRows, held: Held, steady: bool, threshold: float) -> None:
        like = self.content.picture if self.content and steady else None
        picture = Picture(sample, held, like=like, marked=True)
        exact = sample.analysis.fit.coefficients[None]
        self.show_content(SceneContent(picture, _SETTINGS, exact, only_exact=True, threshold=threshold))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_position = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            moved, self._last_position = event.position() - self._last_position, event.position()
            self.orbit_by(moved)

"""The playback symbols, drawn in the palette's text colour so that they suit any theme."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QPainter, QPixmap

_Shape = list[tuple[int, int]]


def _bar(left: int, right: int) -> _Shape:
    return [(left, 10), (right, 10), (right, 54), (left, 54)]


_SHAPES: dict[str, list[_Shape]] = {
    "run": [[(14, 8), (54, 32), (14, 56)]],
    "pause": [_bar(14, 27), _bar(37, 50)],
    "step": [[(10, 10), (44, 32), (10, 54)], _bar(45, 54)],
    "reset": [[(54, 10), (20, 32), (54, 54)], _bar(10, 19)],
}


def icon(name: str) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QGuiApplication.palette().buttonText())
        for shape in _SHAPES[name]:
            painter.drawPolygon([QPointF(x, y) for x, y in shape])
    return QIcon(pixmap)

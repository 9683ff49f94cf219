"""The scene as an image of any size, with its caption underneath."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter

from gui.scene.view import SceneView
from gui.theme import colours

_PAGE = (640, 420)
"""An image larger than this has larger type and thicker lines, rather than more room."""


def captioned_image(view: SceneView, words: str, font: QFont, width: int, height: int) -> QImage:
    ratio = max(1.0, min(width / _PAGE[0], height / _PAGE[1]))
    box = QRectF(8, 0, width / ratio - 16, height / ratio - 3)
    flags = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignBottom
    strip = round((QFontMetricsF(font).boundingRect(box, flags, words).height() + 5) * ratio) if words else 0
    scene = view.image(width, max(1, height - strip), ratio)
    image = QImage(width, height, scene.format())
    image.fill(QColor(colours().background))
    with QPainter(image) as painter:
        painter.drawImage(0, 0, scene)
        painter.scale(ratio, ratio)
        painter.setFont(font)
        painter.setPen(QColor(colours().muted))
        painter.drawText(box, flags, words)
    return image

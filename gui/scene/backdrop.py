"""All that stands behind the data and changes only with the camera: walls, grid and axes, as one image."""

from __future__ import annotations

from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen, QPolygonF

from engine.scene.camera import Camera
from engine.text.translation import language
from gui.scene.axes import AxisLayout, AxisTicks, Label, projected
from gui.theme import Colours, faint


def tick_font(font: QFont) -> QFont:
    small = QFont(font)
    if font.pointSizeF() > 0:
        small.setPointSizeF(font.pointSizeF() * 0.92)
    return small


def title_font(font: QFont) -> QFont:
    strong = QFont(font)
    if language() != "ja":  # Small bold kanji, rotated along an axis, become illegible.
        strong.setWeight(QFont.Weight.DemiBold)
    return strong


def paint_backdrop(
    camera: Camera,
    axis_ticks: list[AxisTicks],
    axis_layouts: list[AxisLayout],
    font: QFont,
    colours: Colours,
    ratio: float,
) -> QImage:
    width, height = camera.size
    image = QImage(round(width * ratio), round(height * ratio), QImage.Format.Format_RGBA8888_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(colours.background))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not camera.flat)
        _walls(painter, camera, axis_ticks, colours)
        for layout in axis_layouts:
            painter.setPen(QPen(QColor(colours.muted), 1))
            painter.drawLines(layout.lines)
            painter.setFont(tick_font(font))
            for label in layout.ticks:
                _write(painter, label)
            if layout.title:
                painter.setPen(QColor(colours.text))
                painter.setFont(title_font(font))
                _write(painter, layout.title)
    return image


def _write(painter: QPainter, label: Label) -> None:
    painter.setTransform(label.transform)
    painter.drawText(label.box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, label.text)
    painter.resetTransform()


def _walls(painter: QPainter, camera: Camera, axis_ticks: list[AxisTicks], colours: Colours) -> None:
    """The faces behind the data, each in a shade of its own so that the box looks three-dimensional."""
    for normal, side in product((1,) if camera.flat else range(3), (-1, 1)):
        if camera.sees_outside(normal, side):
            continue
        a, b = (axis for axis in range(3) if axis != normal)
        spots: list[tuple[float, ...]] = [(-1, -1), (-1, 1), (1, 1), (1, -1)]
        for axis in axis_ticks:
            if axis.direction != normal:
                step = 1 if axis.direction == a else -1
                spots += [(place, end)[::step] for place in axis.places.tolist() for end in (-1, 1)]
        places = np.full((len(spots), 3), float(side))
        places[:, [a, b]] = spots
        points = projected(camera, places)
        painter.setPen(QPen(faint(colours.muted, 0.28 if normal == 2 else 0.2), 1))
        painter.setBrush(faint(colours.grid, (0.26, 0.13, 0.42)[normal]))
        painter.drawPolygon(QPolygonF(points[:4]))
        painter.drawLines([QLineF(*ends) for ends in zip(points[4::2], points[5::2], strict=True)])

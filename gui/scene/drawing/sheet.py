"""What is painted in place of the 3D scene while drawing: axes with no fit yet, or two classes in a flat plot."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen

from engine.arrays import Ints
from engine.scene.boundary import Boundary
from engine.scene.camera import Camera
from engine.scene.content import SceneContent
from engine.scene.drawing import Drawing
from engine.scene.settings import CameraPose
from engine.text.translation import _
from gui.scene.axes import AxisTicks, choose_ticks, lay_out_axes, projected
from gui.scene.backdrop import paint_backdrop, tick_font, title_font
from gui.scene.layers import framing
from gui.scene.legend import Entry, Legend
from gui.theme import colours, faint

_RADIUS = 6.0
_TINT_PIXELS = (320, 200)


@dataclass(frozen=True, eq=False)
class DrawingSheet:
    drawing: Drawing
    selected: Ints
    separated: bool
    """Whether the model has no estimates, so that the boundary is a ridge fit's."""
    answer_hidden: bool

    @property
    def flat(self) -> bool:
        return len(self.drawing.axes) == 2

    def camera(self, pose: CameraPose, size: tuple[int, int], font: QFont) -> Camera:
        axis_ticks, legend = self._labels(size, font)
        margins = framing(axis_ticks, legend, QFontMetricsF(tick_font(font)))
        return Camera(size, margins, pose.elevation, pose.azimuth, pose.zoom, pose.shift, self.flat, pose.orthographic)

    def image(self, content: SceneContent | None, camera: Camera, font: QFont, ratio: float) -> QImage:
        (axis_ticks, legend), theme = self._labels(camera.size, font), colours()
        layouts = lay_out_axes(axis_ticks, camera, QFontMetricsF(tick_font(font)), QFontMetricsF(title_font(font)))
        image = paint_backdrop(camera, axis_ticks, layouts, font, theme, ratio)
        with QPainter(image) as painter:
            painter.setFont(tick_font(font))
            if self.drawing.kind == "classes":
                legend.paint(painter, theme)
                if content and content.picture.yes_or_no and content.picture.sample.columns == self.drawing.columns:
                    _paint_boundary(painter, content, camera)
            self._paint_points(painter, camera)
        return image

    def _labels(self, size: tuple[int, int], font: QFont) -> tuple[list[AxisTicks], Legend]:
        """A legend's room is kept even where none is painted, so that the first fit does not move the axes."""
        theme, metrics = colours(), QFontMetricsF(tick_font(font))
        entries = [Entry(_("current"), "line", (theme.current,))]
        if self.drawing.kind == "classes":
            name = self.drawing.table.column(self.drawing.columns[-1]).name
            named = zip(self.drawing.outcomes, theme.outcomes, strict=True)
            entries = [Entry(f"{name} = {outcome}", "ball", (colour,)) for outcome, colour in named]
            entries += [] if self.separated else [Entry(_("boundary"), "line", (theme.text,))]
            exact = Entry(_("ridge") if self.separated else _("exact"), "dashes", (theme.exact,))
            entries += [] if self.answer_hidden else [exact]
        return choose_ticks(self.drawing.axes, size, metrics), Legend(entries, size[0], metrics)

    def _paint_points(self, painter: QPainter, camera: Camera) -> None:
        drawing, theme, yes_or_no = self.drawing, colours(), self.drawing.spec.family == "logistic"
        places = drawing.places(drawing.axes)[drawing.rows]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        feet = projected(camera, places * (1, 1, 0) - (0, 0, 1))
        for row, spot, foot in zip(drawing.rows, projected(camera, places), feet, strict=True):
            colour = theme.outcomes[int(drawing.values[row, -1] == 1)] if yes_or_no else theme.data
            if not self.flat:
                painter.setPen(faint(colour, 0.6))
                painter.drawLine(spot, foot)
            painter.setBrush(QColor(theme.background))
            if row in self.selected:
                painter.setPen(QPen(QColor(theme.selection), 2))
                painter.drawEllipse(spot, _RADIUS + 3, _RADIUS + 3)
            painter.setPen(QPen(QColor(colour), 1.5))
            painter.setBrush(QColor(colour if drawing.table.active[row] else theme.background))
            painter.drawEllipse(spot, _RADIUS - 1, _RADIUS - 1)


def _paint_boundary(painter: QPainter, content: SceneContent, camera: Camera) -> None:
    """The boundary and the predicted classes over two features. Without estimates, they are a ridge fit's."""
    if content.answer_hidden and content.models is None:
        return
    picture, theme = content.picture, colours()
    current, exact = (
        Boundary(picture, coefficients, content.threshold)
        for coefficients in (content.coefficients, picture.analysis.fit.coefficients)
    )
    (left, low), (right, high) = picture.mesh.xy.min(axis=0), picture.mesh.xy.max(axis=0)
    frame = QRectF(*projected(camera, np.array([[left, 0, high], [right, 0, low]])))
    width, height = _TINT_PIXELS
    xy = np.stack(np.meshgrid(np.linspace(left, right, width), np.linspace(high, low, height)), axis=-1).reshape(-1, 2)
    sides = np.sign(picture.height_of(content.coefficients, picture.terms_over(xy)) - current.heights[1])
    no, yes = (faint(colour, 0.11).rgba() for colour in theme.outcomes)
    tints = np.array([no, 0, yes], np.uint32)[sides.astype(int) + 1]
    painter.drawImage(frame, QImage(tints.data, width, height, QImage.Format.Format_ARGB32))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    lines = [(exact, QPen(QColor(theme.exact), 1.4), 4), (current, QPen(QColor(theme.text), 2), 2)]
    for boundary, pen, step in lines[content.answer_hidden : 1 if content.only_points else 2]:
        ends = projected(camera, boundary.at(0)[:, [0, 2, 1]])
        painter.setPen(pen)  # The segments are too short for a dashed pen, so every other one is left out.
        painter.drawLines([QLineF(*pair) for pair in zip(ends[::step], ends[1::step], strict=True)])

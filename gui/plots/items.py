"""Lines and rings that keep their weight on a dense screen and in a large image.

pyqtgraph's pens count the device's pixels, so its own lines are half as heavy at 200%.
"""

from typing import Any

import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPainterPath, QPen

_RING = QPainterPath()
_RING.addEllipse(-0.4, -0.4, 0.8, 0.8)


class Curve(pg.PlotCurveItem):
    def paint(self, painter: QPainter, *others: Any) -> None:
        pen = self.opts["pen"]
        if pen and painter.paintEngine().type() == QPaintEngine.Type.SVG:
            self._paint_scalable(painter, QPen(pen))
            return
        self.opts["pen"] = pen and _in_device_pixels(pen, painter)
        super().paint(painter, *others)
        self.opts["pen"] = pen

    def _paint_scalable(self, painter: QPainter, pen: QPen) -> None:
        """With a pen that grows with the drawing."""
        path = painter.transform().map(self.getPath())
        pen.setCosmetic(False)
        painter.resetTransform()
        painter.strokePath(path, pen)


class Upright(pg.InfiniteLine):
    currentPen: QPen

    def paint(self, painter: QPainter, *others: Any) -> None:
        pen = self.currentPen
        self.currentPen = _in_device_pixels(pen, painter)
        super().paint(painter, *others)
        self.currentPen = pen


def set_points(item: pg.ScatterPlotItem, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    item.fragmentAtlas.clear()  # It would keep the symbol of every earlier call.
    item.setData(x, y, **style)


def rings(colour: str, size: float, width: float) -> dict[str, Any]:
    """The options of a scatter item. It draws a symbol in a square of side 1, and so scales a plain pen."""
    side = size / 0.8
    return {"symbol": _RING, "size": side, "pen": QPen(QColor(colour), width / side), "brush": None}


def _in_device_pixels(pen: QPen, painter: QPainter) -> QPen:
    scaled = QPen(pen)
    scaled.setWidthF(pen.widthF() * painter.paintEngine().paintDevice().devicePixelRatioF())
    return scaled

"""What the flat landscape and the 3D bowl both draw: the contours as an image, and the paths over them."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from PySide6.QtGui import QColor, QImage

from engine.arrays import Floats
from engine.descent.landscape import BANDS, Frame, Landscape, contours
from gui.theme import colours

_MOST_PIXELS = 600_000


@dataclass(frozen=True, eq=False)
class Trail:
    """A path to draw, as `Landscape.points` gives it."""

    points: Floats
    colour: str
    old: bool = False


def contour_image(landscape: Landscape, frame: Frame, width: float, height: float, ratio: float = 1) -> QImage:
    """Bands that deepen towards the lowest cost, with smooth lines between them."""
    ratio = min(ratio, sqrt(_MOST_PIXELS / max(width * height, 1)))
    columns, rows = max(2, round(width * ratio)), max(2, round(height * ratio))
    bands, distances = contours(landscape.grid(frame, columns, rows))
    shades = 0.3 * (1 - bands / (BANDS - 1)) ** 1.3 + 0.02 + 0.36 * (0.5 + ratio / 2 - distances).clip(0, 1)
    pixels = (shades * 255).astype(np.uint8)
    image = QImage(pixels.data, columns, rows, columns, QImage.Format.Format_Indexed8)
    background, data_colour = (np.array(QColor(colour).getRgb()) for colour in (colours().background, colours().data))
    table = np.linspace(background, data_colour, 256).astype(np.int64)
    image.setColorTable((table @ (1 << 16, 1 << 8, 1, 1 << 24)).tolist())
    return image.convertToFormat(QImage.Format.Format_RGB32)

"""A descent as an animated GIF."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from engine.atomic_write import replacing
from engine.progress import checkpoint
from gui.theme import LIGHT

if TYPE_CHECKING:
    from gui.export.offscreen_views import OffscreenViews

_WIDTH, _TITLE, _SCENE, _COST = 960, 44, 480, 196
_SINGLE_STEPS, _LATER_FRAMES = 12, 26


def frame_steps(last: int) -> list[int]:
    """As the window plays them: the first steps one by one, then ever more at once."""
    later = (
        np.geomspace(_SINGLE_STEPS, last, _LATER_FRAMES).round().astype(int).tolist() if last > _SINGLE_STEPS else []
    )
    return sorted({*range(min(last, _SINGLE_STEPS) + 1), *later, last})


def frames(answer_hidden: bool, views: OffscreenViews) -> list[QImage]:
    """In the window's thread."""
    if answer_hidden:
        views.hide_answer()
    steps, images = frame_steps(views.timeline.last_step), list[QImage]()
    for step in steps:
        views.process_events(len(images) / len(steps))
        views.show_timeline(timeline := views.timeline.copy(until=step))
        scene, fit = views.scene(QSize(_WIDTH, _SCENE)), timeline.fit
        views.process_events()
        cost = views.cost(QSize(_WIDTH, _COST))
        top = _TITLE + (0 if scene is None else _SCENE)
        frame = QImage(_WIDTH, top + _COST, QImage.Format.Format_RGBX8888)
        frame.fill(LIGHT.background)
        with QPainter(frame) as painter:
            font = painter.font()
            font.setPixelSize(18)
            painter.setFont(font)
            painter.setPen(QColor(LIGHT.text))
            equations = [views.analysis.equation(fit or views.analysis.fit, most) for most in range(8, 0, -1)]
            fitting = (text for text in equations if painter.fontMetrics().horizontalAdvance(text) < _WIDTH - 20)
            equation = next(fitting, equations[-1])
            painter.drawText(QRect(0, 0, _WIDTH, _TITLE), Qt.AlignmentFlag.AlignCenter, equation)
            if scene is not None:
                painter.drawImage(0, _TITLE, scene)
            painter.drawImage(0, top, cost)
        images.append(frame)
    return images


def write_gif(images: Sequence[QImage], path: Path, durations: Sequence[int] = ()) -> None:
    """In any thread. `durations` are the milliseconds of all frames but the last; by default, descent's pace."""
    from PIL import Image  # noqa: PLC0415  # It would slow the launch.

    indexed = []
    for index, image in enumerate(images):
        checkpoint(index / len(images))
        pixels = image.convertToFormat(QImage.Format.Format_RGBX8888)
        picture = Image.frombytes("RGBX", (image.width(), image.height()), bytes(pixels.constBits())).convert("RGB")
        indexed.append(picture.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
    durations = durations or [
        700 if index == 0 else 300 if index <= _SINGLE_STEPS else 130 for index in range(len(indexed) - 1)
    ]
    with replacing(path) as file:
        indexed[0].save(file, "GIF", save_all=True, append_images=indexed[1:], duration=[*durations, 2500], loop=0)

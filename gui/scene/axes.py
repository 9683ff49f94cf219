"""Where the axes' ticks and names go: on the box's silhouette, where they hide no data, without overlaps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from math import atan2, degrees, hypot

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPolygonF, QTransform

from engine.arrays import Floats
from engine.scene.camera import Camera
from engine.scene.surface import Axis
from engine.text.format import one_line, with_note

TICK = 4
_GAP = 3
_WIDEST = 110
_TRIES = tuple(product((1, 0.7, 0.4), (0, -0.2, 0.2, -0.4, 0.4)))
"""The placements to try for a title, as fractions of its edge's length: its width, and its offset along the edge."""


@dataclass(frozen=True, eq=False)
class AxisTicks:
    """An axis with its ticks chosen. They stay the same while the camera moves."""

    direction: int
    title: str
    places: Floats
    labels: list[str]
    widths: list[float]


@dataclass(frozen=True)
class Label:
    text: str
    box: QRectF
    angle: float = 0
    """Degrees clockwise about the box's centre."""

    @property
    def transform(self) -> QTransform:
        middle = self.box.center()
        return QTransform().translate(middle.x(), middle.y()).rotate(self.angle).translate(-middle.x(), -middle.y())

    @cached_property
    def outline(self) -> QPolygonF:
        return self.transform.map(QPolygonF(self.box))


@dataclass(frozen=True)
class AxisLayout:
    lines: list[QLineF]
    ticks: list[Label]
    title: Label | None


def projected(camera: Camera, places: Floats) -> list[QPointF]:
    return [QPointF(x, y) for x, y in camera.project(places).tolist()]


def choose_ticks(axes: tuple[Axis, ...], size: tuple[int, int], metrics: QFontMetricsF) -> list[AxisTicks]:
    width, height = size
    counts = {0: width / 70, 2: height / 40} if len(axes) == 2 else {0: width / 85, 1: height / 55, 2: height / 55}
    axis_ticks = []
    for axis, (direction, count) in zip(axes, counts.items(), strict=True):
        ticks = axis.ticks(min(max(round(count), 5), 10))
        labels = [metrics.elidedText(one_line(text), Qt.TextElideMode.ElideRight, _WIDEST) for text in ticks.labels]
        title = with_note(axis.name, ticks.note) if ticks.note else axis.name
        places = axis.to_box(np.array(ticks.values, float))
        axis_ticks.append(
            AxisTicks(direction, one_line(title), places, labels, [*map(metrics.horizontalAdvance, labels)])
        )
    return axis_ticks


def margins(axis_ticks: list[AxisTicks], metrics: QFontMetricsF) -> tuple[float, float, float, float]:
    line = metrics.height()
    beside = TICK + 3 * _GAP + line + 2
    widest = [max(axis.widths, default=0) for axis in axis_ticks]
    if len(axis_ticks) == 2:
        return widest[1] + beside + 4, line + 12, max(widest[0] / 2, 14), line + beside + 2
    return max(widest) + beside + 4, 8, max(widest[:2]) + beside + 4, line + beside


def lay_out_axes(
    axis_ticks: list[AxisTicks], camera: Camera, metrics: QFontMetricsF, names: QFontMetricsF
) -> list[AxisLayout]:
    """Lines, tick labels and title for each axis. A tick label that overlaps a title is dropped."""
    axis_layouts: list[AxisLayout] = []
    for axis in reversed(axis_ticks):
        if (edge := _edge(axis.direction, camera)) is not None:
            axis_layouts.append(_axis_layout(axis, edge, camera, metrics, names, axis_layouts))
    titles = [layout.title for layout in axis_layouts if layout.title]
    return [
        AxisLayout(each.lines, [tick for tick in each.ticks if _is_clear(tick, titles)], each.title)
        for each in axis_layouts
    ]


def _edge(direction: int, camera: Camera) -> Floats | None:
    """The ends of the silhouette's leftmost upright edge, or its lowest edge along another direction."""
    a, b = (axis for axis in range(3) if axis != direction)
    edges = []
    for side_a, side_b in product((-1, 1), repeat=2):
        if camera.sees_outside(a, side_a) != camera.sees_outside(b, side_b):
            ends = np.empty((2, 3))
            ends[:, direction], ends[:, a], ends[:, b] = (-1, 1), side_a, side_b
            edges.append(ends)
    towards = (-1, 0) if direction == 2 else (0.01, 1)
    return max(edges, key=lambda ends: float(camera.project(ends).sum(axis=0) @ towards), default=None)


def _axis_layout(
    axis: AxisTicks,
    edge: Floats,
    camera: Camera,
    metrics: QFontMetricsF,
    names: QFontMetricsF,
    others: list[AxisLayout],
) -> AxisLayout:
    titles = [layout.title for layout in others if layout.title]
    taken = [*titles, *(tick for layout in others for tick in layout.ticks)]
    places = np.tile(edge[0], (len(axis.places), 1))
    places[:, axis.direction] = axis.places
    start, end, centre, *marks = projected(camera, np.vstack([edge, np.zeros(3), places]))
    along, middle = end - start, (start + end) / 2
    length = hypot(along.x(), along.y())
    if length < 24:
        return AxisLayout([], [], None)
    out = QPointF(along.y(), -along.x()) / length
    out *= 1 if QPointF.dotProduct(out, middle - centre) > 0 else -1

    height, labels, reach = metrics.height() - 2, [], 0.0
    for mark, text, width in zip(marks, axis.labels, axis.widths, strict=True):
        # Beside a steep edge a label starts at its tick; under a level one it is centred on it.
        lean = QPointF(max(-1, min(1, 1.6 * out.x())) * width, max(-1, min(1, 1.6 * out.y())) * height) / 2
        depth = (abs(out.x()) * width + abs(out.y()) * height) / 2
        offset = lean + out * (TICK + _GAP + depth - QPointF.dotProduct(lean, out))
        labels.append(Label(text, _box(mark + offset, width, height)))
        reach = max(reach, 2 * depth)
    window = QRectF(0, 0, *camera.size).adjusted(0, max(camera.margins[1] - 12, 0), 0, 0)
    ticks = [label for label in _thinned(labels) if window.contains(label.box) and _is_clear(label, taken)]

    angle = degrees(atan2(along.y(), along.x()))
    angle = angle if axis.direction == 2 else (angle + 90) % 180 - 90
    spot = middle + out * (TICK + 2 * _GAP + reach + names.height() / 2)

    def candidates() -> Iterator[Label]:
        for share, slide in _TRIES:
            room = min(max(length + 10, 90), 0.8 * min(camera.size)) * share
            text = names.elidedText(axis.title, Qt.TextElideMode.ElideMiddle, max(room, 50))
            box = _box(spot + along * slide, names.horizontalAdvance(text), names.height() - 2)
            yield _within(Label(text, box, angle), window)

    fitting = (title for obstacles in (taken + ticks, titles) for title in candidates() if _is_clear(title, obstacles))
    lines = [QLineF(start, end), *(QLineF(mark, mark + out * TICK) for mark in marks)]
    return AxisLayout(lines, ticks, next(fitting, None))


def _within(label: Label, window: QRectF) -> Label:
    bounds = label.outline.boundingRect().adjusted(-1, -1, 1, 1)
    across = max(window.left() - bounds.left(), 0) + min(window.right() - bounds.right(), 0)
    down = max(window.top() - bounds.top(), 0) + min(window.bottom() - bounds.bottom(), 0)
    return Label(label.text, label.box.translated(across, down), label.angle) if across or down else label


def _box(middle: QPointF, width: float, height: float) -> QRectF:
    return QRectF(middle.x() - width / 2, middle.y() - height / 2, width, height)


def _thinned(labels: list[Label]) -> list[Label]:
    """Every label, or every second, or every third: the most that do not overlap."""
    for stride in range(1, len(labels)):
        some = labels[::stride]
        if not any(a.box.adjusted(-7, 0, 7, 0).intersects(b.box) for a, b in pairwise(some)):
            return some
    return labels[:1]


def _is_clear(label: Label, taken: list[Label]) -> bool:
    room = Label("", label.box.adjusted(-3, 0, 3, 0), label.angle).outline
    bounds = room.boundingRect()
    return not any(
        bounds.intersects(other.outline.boundingRect()) and room.intersects(other.outline) for other in taken
    )

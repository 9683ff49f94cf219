"""The points' colours, and the legend that explains every colour and shape."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter, QPen, QPolygonF

from engine.arrays import Floats
from engine.scene.content import SceneContent
from engine.scene.shading import Shading
from engine.text.format import one_line
from engine.text.translation import _
from gui.theme import Colours

_GLYPHS = {
    "name": 0,
    "line": 16,
    "dashes": 16,
    "ball": 9,
    "ring": 9,
    "frame": 9,
    "diamond": 10,
    "patch": 14,
    "ramp": 56,
}
_WIDEST = 130
_APART = 12


@dataclass(frozen=True)
class Entry:
    text: str
    glyph: Literal["name", "line", "dashes", "ball", "ring", "frame", "diamond", "patch", "ramp"] = "name"
    colours: tuple[str, ...] = ()
    lead: str = ""
    """Words before the glyph."""


def rgb(colour: str) -> Floats:
    return np.array(QColor(colour).getRgbF())[:3]


def blend(colour: str, other: str, share: float) -> str:
    return QColor.fromRgbF(*(rgb(colour) + share * (rgb(other) - rgb(colour)))).name()


def point_colours(shading: Shading, theme: Colours) -> Floats:
    """Red, green and blue for each point; grey where it has no value."""
    stops = np.array([rgb(colour) for colour in _stops(shading, theme)])
    places = np.arange(len(stops)) / (1 if shading.scale == "levels" else len(stops) - 1)
    colours = np.column_stack([np.interp(shading.values, places, part) for part in stops.T])
    colours[np.isnan(shading.values)] = rgb(theme.muted)
    return colours


def legend_entries(content: SceneContent, theme: Colours) -> list[Entry]:
    picture, sample = content.picture, content.picture.sample
    entries = _shading_entries(picture.shading, theme) if picture.shading else []
    if content.only_points:
        return entries
    if not (content.coloured_by_level or content.only_exact):
        entries += [Entry(name, "line", (theme.series[k],)) for name, k in content.racers or [(_("current"), 0)]]
    elif picture.shading and picture.shading.scale != "levels":
        entries += [Entry(name, "line", (theme.series[k],)) for k, name in enumerate(picture.levels)]
    if not content.answer_hidden:
        entries.append(Entry(_("exact"), "line" if content.only_exact else "dashes", (theme.exact,)))
    if picture.yes_or_no:
        text = _("boundary at {threshold}").format(threshold=f"{100 * content.threshold:.3g}%")
        entries.append(Entry(text, "line", (theme.text,)))
    level = picture.analysis.spec.level_text
    bands = [
        (content.settings.confidence and picture.has_band(prediction=False), _("{level} confidence"), theme.exact),
        (content.settings.prediction and picture.has_band(prediction=True), _("{level} prediction"), theme.forecast),
    ]
    for drawn, text, colour in bands:
        if drawn:
            entries.append(Entry(text.format(level=level), "patch", (blend(theme.background, colour, 0.3),)))
    if sample.held_out_count:
        entries.append(Entry(_("held out"), "frame", (theme.muted if picture.shading else theme.held_out,)))
    if len(sample.rows) > sample.fitted_count + sample.held_out_count + sample.solved_count + len(sample.forecasts):
        entries.append(Entry(_("excluded"), "ring", (theme.muted if picture.shading else theme.data,)))
    if sample.solved_count:
        entries.append(Entry(_("solved"), "diamond", (theme.forecast,)))
    if len(sample.forecasts) or len(picture.marker):
        entries.append(Entry(_("forecast") if len(sample.forecasts) else _("what if"), "diamond", (theme.forecast,)))
    return entries


def _shading_entries(shading: Shading, theme: Colours) -> list[Entry]:
    stops = _stops(shading, theme)
    if shading.scale not in ("levels", "outcomes"):
        return [Entry(shading.title), Entry(shading.labels[1], "ramp", stops, shading.labels[0])]
    return [Entry(shading.title), *(Entry(text, "ball", (stops[k],)) for k, text in enumerate(shading.labels))]


def _stops(shading: Shading, theme: Colours) -> tuple[str, ...]:
    plain = blend(theme.muted, theme.background, 0.3)
    return {
        "levels": theme.series,
        "outcomes": theme.outcomes,
        "diverging": (theme.data, plain, theme.error),
        "warning": (plain, blend(plain, theme.error, 0.7), theme.error),
        "sequential": (blend(theme.data, theme.background, 0.62), theme.data, blend(theme.data, theme.text, 0.85)),
    }[shading.scale]


class Legend:
    """Entries in right-aligned lines that wrap."""

    def __init__(self, entries: Sequence[Entry], width: int, metrics: QFontMetricsF) -> None:
        self._metrics, self._width = metrics, width
        self._lines: list[list[tuple[Entry, str, float]]] = [[]]
        widest = max(_WIDEST, 8 * metrics.height())
        for entry in entries:
            text = metrics.elidedText(one_line(entry.text), Qt.TextElideMode.ElideRight, widest)
            size = self._indent(entry) + _GLYPHS[entry.glyph] + 4 + metrics.horizontalAdvance(text) + _APART
            if self._lines[-1] and sum(each[2] for each in self._lines[-1]) + size > width:
                self._lines.append([])
            self._lines[-1].append((entry, text, size))
        self.height = len(self._lines) * metrics.height() + 4

    def paint(self, painter: QPainter, theme: Colours) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(0, 0, self._width, self.height), QColor(theme.background))
        line = self._metrics.height()
        for number, entries in enumerate(self._lines):
            x, top = self._width - sum(each[2] for each in entries) + 4, 3 + number * line
            for entry, text, size in entries:
                glyph = QRectF(x + self._indent(entry), top + line / 2 - 4.5, _GLYPHS[entry.glyph], 9)
                painter.setPen(QColor(theme.text if entry.glyph == "name" else theme.muted))
                painter.drawText(QPointF(x, top + self._metrics.ascent()), entry.lead)
                painter.drawText(QPointF(glyph.right() + 4, top + self._metrics.ascent()), text)
                if entry.colours:
                    _paint_glyph(painter, entry, glyph)
                x += size

    def _indent(self, entry: Entry) -> float:
        return self._metrics.horizontalAdvance(entry.lead) + 4 if entry.lead else 0


def _paint_glyph(painter: QPainter, entry: Entry, box: QRectF) -> None:
    colour, middle = QColor(entry.colours[0]), box.center()
    painter.setPen(QPen(colour, 1.5, Qt.PenStyle.DashLine if entry.glyph == "dashes" else Qt.PenStyle.SolidLine))
    painter.setBrush(Qt.BrushStyle.NoBrush if entry.glyph in ("ring", "frame") else colour)
    if entry.glyph in ("line", "dashes"):
        painter.setPen(QPen(colour, 2.2) if entry.glyph == "line" else painter.pen())
        painter.drawLine(QLineF(box.left(), middle.y(), box.right(), middle.y()))
    elif entry.glyph in ("ball", "ring"):
        painter.drawEllipse(middle, 3.6, 3.6)
    elif entry.glyph == "frame":
        painter.drawRect(QRectF(middle.x() - 3.4, middle.y() - 3.4, 6.8, 6.8))
    elif entry.glyph == "diamond":
        painter.drawPolygon(QPolygonF([middle + QPointF(*step) for step in ((-4, 0), (0, 4), (4, 0), (0, -4))]))
    else:
        ramp = QLinearGradient(box.topLeft(), box.topRight())
        for place, stop in zip(np.linspace(0, 1, len(entry.colours)), entry.colours, strict=True):
            ramp.setColorAt(place, QColor(stop))
        painter.fillRect(box, ramp)

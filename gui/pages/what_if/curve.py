"""One feature's curve with its band, its rows and its field."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from engine.arrays import Floats
from engine.scene.profiles import Curve, Given, Profile
from engine.scene.surface import Axis
from engine.text.format import one_line
from engine.text.ticks import Ticks
from engine.text.translation import _
from gui.pages.what_if.field import ValueField, steps_of
from gui.scene.backdrop import tick_font
from gui.theme import colours, faint
from gui.widgets.controls import Choice, plain_tooltip
from gui.widgets.two_lines import in_two_lines

_SIDE = 5
_DIAMOND = ((-6, 0), (0, 6), (6, 0), (0, -6))


@dataclass(frozen=True)
class SharedState:
    """What all the curves share."""

    axis: Axis
    ticks: Ticks
    forecast: float
    extrapolated: bool
    goal: float | None
    given: Given = None


class CurveView(QWidget):
    moved = Signal(int, float, bool)
    """The feature's index among the inputs, its new value, and whether a drag is under way."""
    cleared = Signal(int)
    picturing = Signal(bool)

    def __init__(self, profile: Profile, curve_of: Callable[[int], Curve], parent: QWidget) -> None:
        super().__init__(parent)
        self.profile, self._curve_of = profile, curve_of
        self.value, self.axis = profile.typical, profile.axis(profile.typical)
        self.shared: SharedState | None = None
        self._backdrop: tuple[object, QPixmap] = None, QPixmap()
        self._dragging = self._pictured = False
        self.picturing.connect(partial(setattr, self, "_pictured"))
        name = profile.basis.label
        self.field: Choice | ValueField
        if profile.basis.levels:
            self.field = Choice(name)
            self.field.chosen.connect(self._move)
        else:
            self.field = ValueField(name)
            self.field.entered.connect(self._move)
            self.field.stepped.connect(self._step)
            self.field.emptied.connect(lambda: self.cleared.emit(self.profile.index))
        self.field.setParent(self)
        self.setAccessibleName(_("Curve of “{name}”").format(name=name))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # From the keyboard, the field does all that the curve does.
        self.setMouseTracking(True)
        self.show_profile(profile)

    def show_profile(self, profile: Profile) -> None:
        """The same feature, of another fit."""
        self.profile = profile
        if isinstance(self.field, Choice):
            self.field.offer(dict(enumerate(profile.basis.level_labels)))
        else:
            self.field.read_like(profile.column, profile.basis.requirement if profile.basis.positive_only else "")
        self.field.setEnabled(not profile.derived)
        ends = (profile.rounded(end) for end in (*profile.span, profile.typical))
        texts = profile.basis.level_labels[:50] or ("0000", *map(profile.column.written, ends))
        self._field_width = max(map(self.fontMetrics().horizontalAdvance, texts)) + (34 if profile.basis.levels else 22)
        self._place_field()

    def show_value(self, value: float, shared: SharedState, steady: bool) -> None:
        self.value, self.shared = value, shared
        if not steady:
            self.axis = self.profile.axis(value)
        follows = not (shared.given is None or self.profile.index in shared.given or self.profile.basis.levels)
        if follows != (font := self.field.font()).italic():
            font.setItalic(follows)
            self.field.setFont(font)
        self.field.show_value(self.profile.readable(value) if follows else value)
        if not steady:
            self._place_field()
        self.update()

    @property
    def box(self) -> QRectF:
        """Where the curve is drawn."""
        top = self.field.height() + 10
        return QRectF(_SIDE, top, self.width() - 2 * _SIDE, self.height() - top - self.fontMetrics().height() - 6)

    def x_of(self, values: Floats) -> Floats:
        box = self.box
        return np.asarray(box.center().x() + self.axis.to_box(values).clip(-50, 50) * box.width() / 2)

    def y_of(self, heights: Floats) -> Floats:
        assert self.shared
        box = self.box
        with np.errstate(over="ignore", invalid="ignore"):
            places = np.nan_to_num(self.shared.axis.to_box(heights)).clip(-50, 50)
        return np.asarray(box.center().y() - places * box.height() / 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_field()

    def _place_field(self) -> None:
        """As narrow as its values allow, to leave room for the name."""
        typed = self.fontMetrics().horizontalAdvance(self.field.text()) if isinstance(self.field, ValueField) else 0
        width = min(max(self._field_width, typed + 16), self.width() * 11 // 20)
        self.field.setGeometry(self.width() - _SIDE - width, 6, width, self.fontMetrics().height() + 8)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        on_curve = event.position().y() >= self.box.top() and not self.profile.derived
        self._dragging = on_curve and event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        box = self.box
        over = box.contains(event.position()) and not self.profile.derived
        self.setCursor(Qt.CursorShape.SizeHorCursor if over or self._dragging else Qt.CursorShape.ArrowCursor)
        self.setToolTip("" if over else plain_tooltip(self.profile.description))
        if self._dragging:
            place = np.clip([2 * (event.position().x() - box.center().x()) / box.width()], -1, 1)
            self.moved.emit(self.profile.index, self.profile.rounded(float(self.axis.from_box(place)[0])), True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._end_drag()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (steps := steps_of(event)) and not self.profile.derived:
            self._step(steps)
        else:
            event.ignore()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.EnabledChange:  # As during a new fit. No release will come.
            self._end_drag()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (shared := self.shared):
            return
        curve, box, theme = self._curve_of(self.profile.index), self.box, colours()
        with QPainter(self) as painter:
            ratio = painter.deviceTransform().m11()  # Higher than the screen's for a saved image.
            key = self.profile, self.axis, shared.axis, shared.ticks, self.size(), self.field.x(), ratio, theme
            if key != self._backdrop[0]:
                self._backdrop = key, self._backdrop_image(shared, ratio)
            if self._pictured:  # The pixmap would be blurred in a larger image.
                painter.save()
                self._paint_backdrop(painter, shared)
                painter.restore()
            else:
                painter.drawPixmap(0, 0, self._backdrop[1])
            if self.hasFocus() and not self._pictured:
                painter.setPen(QPen(self.palette().highlight(), 2, j=Qt.PenJoinStyle.MiterJoin))
                painter.drawRect(box)
            painter.setClipRect(box)
            if not self.profile.derived:
                (self._paint_levels if self.axis.levels else self._paint_curve)(painter, curve)
            if shared.goal is not None:
                y = round(self.y_of(np.array([shared.goal]))[0]) + 0.5
                painter.setPen(QPen(faint(theme.text, 0.7), 1))
                painter.drawLine(QLineF(box.left(), y, box.right(), y))
            painter.setClipping(False)
            self._paint_marker(painter, shared)

    def _end_drag(self) -> None:
        if self._dragging:
            self._dragging = False
            self._move(self.value)

    def _move(self, value: float) -> None:
        self.moved.emit(self.profile.index, float(value), False)

    def _step(self, steps: float) -> None:
        self._move(self.profile.stepped(self.value, steps))

    def _paint_curve(self, painter: QPainter, curve: Curve) -> None:
        curve = curve.part(np.isfinite(curve.values))
        if len(curve.values) < 2:
            return
        theme, x, y = colours(), self.x_of(curve.across), self.y_of(curve.values)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if np.isfinite(curve.low).all():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faint(theme.forecast, 0.16))
            painter.drawPolygon(_polygon(np.append(x, x[::-1]), self.y_of(np.append(curve.low, curve.high[::-1]))))
        beyond = curve.extrapolated[1:] | curve.extrapolated[:-1]
        starts = [0, *(np.flatnonzero(np.diff(beyond)) + 1).tolist()]
        for start, end in zip(starts, [*starts[1:], len(beyond)], strict=True):
            painter.setPen(_line(bool(beyond[start])))
            painter.drawPolyline(_polygon(x[start : end + 1], y[start : end + 1]))

    def _paint_levels(self, painter: QPainter, curve: Curve) -> None:
        lefts, rights = self.x_of(curve.across - 0.36), self.x_of(curve.across + 0.36)
        heights = (self.y_of(values) for values in (curve.values, curve.low, curve.high))
        band = faint(colours().forecast, 0.16)
        for left, right, y, low, high, beyond in zip(lefts, rights, *heights, curve.extrapolated, strict=True):
            painter.fillRect(QRectF(left, high, right - left, low - high), band)
            painter.setPen(_line(beyond))
            painter.drawLine(QLineF(left, y, right, y))

    def _paint_marker(self, painter: QPainter, shared: SharedState) -> None:
        if not np.isfinite([self.value, shared.forecast]).all():
            return
        theme, box = colours(), self.box
        x = round(self.x_of(np.array([self.value]))[0]) + 0.5
        y = float(self.y_of(np.array([shared.forecast])).clip(box.top(), box.bottom())[0])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        colour = QColor(theme.forecast if self.profile.covers(self.value) else theme.warning)
        painter.setPen(QPen(colour, 1))
        painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
        painter.setPen(QPen(QColor(theme.background), 1.2))
        painter.setBrush(QColor(theme.warning if shared.extrapolated else theme.forecast))
        painter.drawPolygon(QPolygonF([QPointF(x + across, y + down) for across, down in _DIAMOND]))

    def _backdrop_image(self, shared: SharedState, ratio: float) -> QPixmap:
        pixmap = QPixmap(self.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(QColor(colours().background))
        with QPainter(pixmap) as painter:
            self._paint_backdrop(painter, shared)
        return pixmap

    def _paint_backdrop(self, painter: QPainter, shared: SharedState) -> None:
        """What a drag leaves as it is: the name, the grid, the rows and the axis."""
        theme, box = colours(), self.box
        bold = QFont(self.font())
        bold.setBold(True)
        painter.setFont(bold)
        painter.setPen(QColor(theme.text))
        room = QRectF(_SIDE, self.field.y(), self.field.x() - _SIDE - 4, self.field.height())
        lines = [one_line(self.profile.basis.label)]
        if QFontMetricsF(bold).horizontalAdvance(lines[0]) > room.width():
            bold.setPointSizeF(0.85 * bold.pointSizeF())
            painter.setFont(bold)
            lines = in_two_lines(lines[0], bold, room.width())
        for place, line in enumerate(lines):
            shift = (place - (len(lines) - 1) / 2) * 1.15 * QFontInfo(bold).pixelSize()
            painter.drawText(room.translated(0, shift), Qt.AlignmentFlag.AlignVCenter, line)
        painter.setPen(QColor(theme.grid))
        for y in self.y_of(np.array(shared.ticks.values)).round():
            painter.drawLine(QLineF(box.left(), y, box.right(), y))
        painter.drawRect(box)
        self._paint_ticks(painter)
        painter.setClipRect(box)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        across, heights = self.profile.points
        size, strength = (float(np.interp(len(across), (20, 400), ends)) for ends in ((5, 3), (0.45, 0.2)))
        painter.setPen(QPen(faint(theme.data, strength), size, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(_polygon(self.x_of(across), self.y_of(heights)))

    def _paint_ticks(self, painter: QPainter) -> None:
        """Levels are named where each has room for a few letters; the field always names the chosen one."""
        font, box = tick_font(self.font()), self.box
        metrics = QFontMetricsF(font)
        painter.setFont(font)
        painter.setPen(QColor(colours().muted))
        baseline = box.bottom() + 3 + metrics.ascent()
        room = box.width() / max(1, len(self.axis.levels)) - 3
        for most in (7, 5, 4, 3):
            ticks = self.axis.ticks(most)
            if sum(metrics.horizontalAdvance(text) + 16 for text in ticks.labels) <= box.width():
                break
        crowded = self.axis.levels and room < min(26, max(map(metrics.horizontalAdvance, ticks.labels)))
        if crowded or self.profile.derived:
            text = (
                _("{count:,} levels").format(count=len(self.axis.levels))
                if crowded
                else _("Follows from other features")
            )
            text = _elided(text, font, self.width())
            painter.drawText(QPointF(box.center().x() - metrics.horizontalAdvance(text) / 2, baseline), text)
            return
        end = self.width() - (metrics.horizontalAdvance(ticks.note) + _SIDE if ticks.note else 0)
        painter.drawText(QPointF(end, baseline), ticks.note)
        taken = 0.0
        for x, whole in zip(self.x_of(np.array(ticks.values)), ticks.labels, strict=True):
            text = _elided(whole, font, room) if self.axis.levels else whole
            half = metrics.horizontalAdvance(text) / 2
            if taken <= x - half and x + half <= end - 6 * bool(ticks.note):
                painter.drawText(QPointF(x - half, baseline), text)
                taken = x + half + (2 if self.axis.levels else 8)


def _line(extrapolated: bool) -> QPen:
    style = Qt.PenStyle.DotLine if extrapolated else Qt.PenStyle.SolidLine
    return QPen(QColor(colours().exact), 2, style, Qt.PenCapStyle.FlatCap)


def _elided(text: str, font: QFont, width: float) -> str:
    """A word such as “(other)” loses its brackets first and then its end, as “(o…r)” says nothing."""
    metrics, text, mode = QFontMetricsF(font), one_line(text), Qt.TextElideMode.ElideMiddle
    if text.startswith(("(", "（")) and metrics.horizontalAdvance(text) > width:
        text, mode = text.strip("()（）"), Qt.TextElideMode.ElideRight
    return metrics.elidedText(text, mode, width)


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    return QPolygonF(list(map(QPointF, x.tolist(), y.tolist())))

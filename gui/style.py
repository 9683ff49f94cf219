"""Flat controls and light rules, in the theme's colours.

Fusion still sizes and labels everything. Only drawing is overridden, as Qt asks for metrics and hints too often for
Python to answer. A style sheet would stop palettes and fonts from reaching the widgets.
"""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QProxyStyle, QStyle, QWidget

from gui.theme import colours, faint

_State = QStyle.StateFlag
_Primitive = QStyle.PrimitiveElement
_Control = QStyle.ControlElement
_Complex = QStyle.ComplexControl
_Part = QStyle.SubControl
_Colour = QColor | str | None


class FlatStyle(QProxyStyle):
    def __init__(self) -> None:
        super().__init__("Fusion")

    def drawPrimitive(self, element: _Primitive, option: Any, painter: QPainter, widget: QWidget | None = None) -> None:
        if draw := _PRIMITIVES.get(element):
            _draw(draw, option, painter)
        else:
            super().drawPrimitive(element, option, painter, widget)

    def drawControl(self, element: _Control, option: Any, painter: QPainter, widget: QWidget | None = None) -> None:
        if draw := _CONTROLS.get(element):
            _draw(draw, option, painter)
        else:
            super().drawControl(element, option, painter, widget)

    def drawComplexControl(self, control: _Complex, option: Any, painter: QPainter, widget: Any = None) -> None:
        if control == _Complex.CC_Slider:
            _draw(_slider, option, painter, self.subControlRect(control, option, _Part.SC_SliderHandle, widget))
        elif control == _Complex.CC_ScrollBar:
            _draw(_scroll_bar, option, painter, self.subControlRect(control, option, _Part.SC_ScrollBarSlider, widget))
        elif control == _Complex.CC_SpinBox:
            arrows = _Part.SC_SpinBoxUp, _Part.SC_SpinBoxDown
            _draw(_spin_box, option, painter, *(self.subControlRect(control, option, part, widget) for part in arrows))
        else:
            super().drawComplexControl(control, option, painter, widget)


def _draw(draw: Callable[..., None], option: Any, painter: QPainter, *parts: QRect) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if not option.state & _State.State_Enabled:
        painter.setOpacity(0.5)
    draw(option, painter, *parts)
    painter.restore()


def _box(painter: QPainter, rect: QRect | QRectF, fill: _Colour, edge: _Colour, radius: float, width: int = 1) -> None:
    painter.setPen(QPen(QColor(edge), width) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    inset = width / 2 if edge else 0
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius)


def _outlined(option: Any, painter: QPainter, fill: _Colour, radius: float = 4) -> None:
    theme, focused = colours(), bool(option.state & _State.State_HasFocus)
    _box(painter, option.rect, fill, theme.accent if focused else theme.border, radius, 1 + focused)


def _button(option: Any, painter: QPainter) -> None:
    theme = colours()
    _outlined(option, painter, theme.panel)
    if option.state & (_State.State_Sunken | _State.State_On):
        _box(painter, option.rect, faint(theme.accent, 0.2), None, 4)
    elif option.state & _State.State_MouseOver and option.state & _State.State_Enabled:
        _box(painter, option.rect, faint(theme.text, 0.06), None, 4)


def _check_box(option: Any, painter: QPainter) -> None:
    theme, box = colours(), QRectF(option.rect)
    if not option.state & (_State.State_On | _State.State_NoChange):
        _box(painter, box, theme.background, theme.muted, 3)
        return
    _box(painter, box, theme.accent, None, 3)
    mark = [(0.25, 0.52), (0.43, 0.7), (0.76, 0.32)] if option.state & _State.State_On else [(0.28, 0.5), (0.72, 0.5)]
    painter.setPen(QPen(QColor(theme.background), 1.8, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline([box.topLeft() + QPointF(x * box.width(), y * box.height()) for x, y in mark])


def _radio_button(option: Any, painter: QPainter) -> None:
    theme, chosen = colours(), bool(option.state & _State.State_On)
    edge = theme.accent if chosen else theme.muted
    _box(painter, option.rect, theme.background, edge, option.rect.height() / 2, 4 if chosen else 1)


def _focus_ring(option: Any, painter: QPainter) -> None:
    if option.state & _State.State_KeyboardFocusChange:
        _box(painter, option.rect, None, colours().accent, 3)


def _frame(option: Any, painter: QPainter) -> None:
    theme = colours()
    _box(painter, option.rect, None, theme.accent if option.state & _State.State_HasFocus else theme.grid, 0)


def _menu(option: Any, painter: QPainter) -> None:
    _box(painter, option.rect, colours().background, colours().border, 0)


def _header(option: Any, painter: QPainter) -> None:
    theme, box = colours(), option.rect
    painter.fillRect(box, QColor(theme.panel))
    painter.fillRect(box.left(), box.bottom(), box.width(), 1, QColor(theme.grid))


def _splitter(option: Any, painter: QPainter) -> None:
    box, middle = option.rect, option.rect.center()
    upright = box.height() > box.width()
    line = QRect(middle.x(), box.top(), 1, box.height()) if upright else QRect(box.left(), middle.y(), box.width(), 1)
    painter.fillRect(line, QColor(colours().grid))


def _slider(option: Any, painter: QPainter, handle: QRect) -> None:
    theme, box, middle = colours(), QRectF(option.rect), QRectF(handle).center()
    if option.orientation == Qt.Orientation.Horizontal:
        groove = QRectF(box.left() + 2, middle.y() - 2, box.width() - 4, 4)
        filled = QRectF(groove.topLeft(), middle + QPointF(0, 2))
    else:
        groove = QRectF(middle.x() - 2, box.top() + 2, 4, box.height() - 4)
        filled = QRectF(middle - QPointF(2, 0), groove.bottomRight())
    _box(painter, groove, theme.border, None, 2)
    _box(painter, filled, theme.accent, None, 2)
    fill = theme.accent if option.state & _State.State_HasFocus else theme.background
    _box(painter, QRectF(middle.x() - 7, middle.y() - 7, 14, 14), fill, theme.accent, 7, 2)


def _scroll_bar(option: Any, painter: QPainter, thumb: QRect) -> None:
    theme, active = colours(), option.state & (_State.State_MouseOver | _State.State_Sunken)
    painter.fillRect(option.rect, QColor(theme.background))
    if option.maximum > option.minimum:
        _box(painter, thumb.adjusted(4, 4, -4, -4), faint(theme.muted, 0.9 if active else 0.5), None, 3)


def _spin_box(option: Any, painter: QPainter, up: QRect, down: QRect) -> None:
    theme = colours()
    _outlined(option, painter, theme.background)
    painter.setPen(QPen(QColor(theme.muted), 1.4))
    for box, rise in ((up, 1.5), (down, -1.5)):
        middle = QRectF(box).center()
        painter.drawPolyline([middle + QPointF(-3, rise), middle - QPointF(0, rise), middle + QPointF(3, rise)])


def _nothing(option: Any, painter: QPainter) -> None:
    pass


_PRIMITIVES: dict[_Primitive, Callable[[Any, QPainter], None]] = {
    _Primitive.PE_PanelButtonCommand: _button,
    _Primitive.PE_FrameLineEdit: lambda option, painter: _outlined(option, painter, None),
    _Primitive.PE_IndicatorCheckBox: _check_box,
    _Primitive.PE_IndicatorRadioButton: _radio_button,
    _Primitive.PE_FrameFocusRect: _focus_ring,
    _Primitive.PE_Frame: _frame,
    _Primitive.PE_PanelMenu: _menu,
    _Primitive.PE_PanelScrollAreaCorner: _nothing,
}
_CONTROLS: dict[_Control, Callable[[Any, QPainter], None]] = {
    _Control.CE_HeaderSection: _header,
    _Control.CE_HeaderEmptyArea: _header,
    _Control.CE_Splitter: _splitter,
    _Control.CE_ToolBar: _nothing,
    _Control.CE_SizeGrip: _nothing,
}

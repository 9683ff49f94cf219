"""A slider for α on a log scale, coloured by what each rate will do."""

from math import inf, log10

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider

from engine.descent.step_estimate import rate_zones
from engine.text.format import figure, significant
from engine.text.translation import _
from gui.state.playback import Playback
from gui.theme import colours, faint
from gui.widgets.controls import plain_tooltip

_NOTCHES = 80
_EDGE = 7


class RateDial(QAbstractSlider):
    """Each zone gets an equal share of the width, as the oscillating one is only twofold wide."""

    def __init__(self, playback: Playback, labelled: bool = False) -> None:
        super().__init__(orientation=Qt.Orientation.Horizontal, tracking=False)
        self.setMaximum(_NOTCHES)
        self.setAccessibleName(_("Learning rate"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(22 + 2 * self.fontMetrics().height() * labelled)
        self._playback, self._labelled = playback, labelled
        self._bounds: list[float] = []
        self._alpha = 1.0
        self._gesture = object()
        self.sliderMoved.connect(self._drag)
        self.actionTriggered.connect(lambda _action: None if self.isSliderDown() else self._choose())
        playback.state_changed.connect(self._follow)
        self._follow()

    @property
    def zone(self) -> str:
        alpha = self._rate(self.sliderPosition()) if self.isSliderDown() else self._alpha
        return self._names[sum(log10(alpha) > bound + 1e-9 for bound in self._bounds[1:-1])] if self._bounds else ""

    @property
    def _names(self) -> list[str]:
        return [_("slow"), _("good"), _("oscillating"), _("diverging")][: len(self._bounds) - 1]

    def _follow(self) -> None:
        if self.isSliderDown():
            return
        run = self._playback.timeline.run
        zones = rate_zones(run.setup) if run else None
        self.setEnabled(zones is not None)
        starts = [log10(rate) for rate in zones or () if rate < inf]
        self._bounds = [starts[0] - 2, *starts, starts[-1] + 0.7] if starts else []
        if run and zones:
            self._alpha = run.setup.alpha
            self.setValue(round(np.interp(log10(self._alpha), self._bounds, self._places)))
            ranges = (
                f"{name}: α > {figure(10**start, 3)}" for name, start in zip(self._names[1:], starts, strict=True)
            )
            self.setToolTip(plain_tooltip("\n".join([f"α = {figure(self._alpha, 3)}: {self.zone}", "", *ranges])))
        self.update()

    @property
    def _places(self) -> list[float]:
        return [_NOTCHES * index / (len(self._bounds) - 1) for index in range(len(self._bounds))]

    def _rate(self, notch: int) -> float:
        return significant(10 ** np.interp(notch, self._places, self._bounds), 3)

    def _choose(self) -> None:
        self._playback.session.document.change_descent(alpha=self._rate(self.sliderPosition()))

    def _drag(self) -> None:
        self._playback.drag_settings(self._gesture, alpha=self._rate(self.sliderPosition()))

    def _x(self, notch: float) -> float:
        return _EDGE + (self.width() - 2 * _EDGE) * notch / _NOTCHES

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = object()
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setSliderPosition(round((event.position().x() - _EDGE) / (self.width() - 2 * _EDGE) * _NOTCHES))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag()
        with QSignalBlocker(self):
            self.setSliderDown(False)
        self._follow()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, line = colours(), self.fontMetrics().height()
        middle = 11 + line * self._labelled
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRectF(_EDGE, middle - 4, self.width() - 2 * _EDGE, 8), faint(theme.muted, 0.2))
            if not self._bounds:
                return
            edges, tints = (
                [self._x(place) for place in self._places],
                (theme.data, theme.exact, theme.current, theme.error),
            )
            for name, tint, left, right, bound in zip(self._names, tints, edges, edges[1:], self._bounds, strict=False):
                painter.fillRect(QRectF(left, middle - 4, right - left - 1, 8), QColor(tint))
                if self._labelled:
                    painter.setPen(QColor(tint))
                    painter.drawText(QRectF(left, 0, right - left, line), Qt.AlignmentFlag.AlignCenter, name)
                    painter.setPen(QColor(theme.muted))
                    text = figure(10**bound, 3) if left > _EDGE else ""
                    painter.drawText(QRectF(left - 60, middle + 10, 120, line), Qt.AlignmentFlag.AlignCenter, text)
            painter.setPen(QPen(self.palette().highlight().color() if self.hasFocus() else QColor(theme.text), 1.6))
            painter.setBrush(QColor(theme.background))
            painter.drawEllipse(QPointF(self._x(self.sliderPosition()), middle), 6, 6)

"""The curves in rows, on one target axis. Only those in sight are computed and painted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import ceil

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPalette, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from engine.arrays import Floats
from engine.scene.profiles import Curve, Profile, Profiles
from engine.text.format import has_words
from engine.text.translation import _
from gui.pages.what_if.curve import CurveView, SharedState
from gui.scene.backdrop import tick_font
from gui.theme import colours
from gui.widgets.image_actions import image_actions

_LEAST_WIDTH, _LEAST_HEIGHT = 172, 140
_RENEWED_AT_ONCE, _COST_OF_MAKING = 240, 10
"""Making a curve's view takes so many times as long as renewing one."""


class CurveGrid(QScrollArea):
    moved = Signal(int, float, bool)
    """As a curve's."""
    cleared = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addActions(image_actions(self))
        self._content = QWidget()
        self.setWidget(self._content)
        self._content.installEventFilter(self)
        self.views: list[CurveView] = []
        self._listed: list[CurveView] = []
        self._profiles: Profiles | None = None
        self._point: Floats = np.empty(0)
        self._shared: SharedState | None = None
        self._curves: dict[int, Curve] = {}
        self._search, self._gutter, self._across, self._row_height = "", 0, 1, _LEAST_HEIGHT

    def showing(self, profiles: Profiles, after: QWidget) -> Iterator[None]:
        """Makes the curves a few at a time. A feature keeps its view, and so its focus. Tab leads here from `after`."""
        wanted = {_identity(profile) for profile in profiles.ranked}
        kept = {_identity(view.profile): view for view in self.views}
        for identity in kept.keys() - wanted:
            (view := kept.pop(identity)).hide()
            view.deleteLater()
        self._profiles, self._shared, self._listed, self.views = profiles, None, [], list(kept.values())
        for view in self.views:
            view.shared = None
        spent = 0
        for profile in profiles.ranked:
            if known := kept.get(_identity(profile)):
                known.show_profile(profile)
            else:
                self.views.append(view := CurveView(profile, self._curve_of, self._content))
                view.move(0, -view.height())  # Out of sight until arranged. To show them all then would stall.
                view.show()
                view.moved.connect(self.moved)
                view.cleared.connect(self.cleared)
            if (spent := spent + (1 if known else _COST_OF_MAKING)) >= _RENEWED_AT_ONCE:
                spent = 0
                yield
        self.views.sort(key=lambda view: view.profile.rank)
        for first, second in pairwise([after, *(view.field for view in self.views)]):
            self.setTabOrder(first, second)

    def show_point(self, point: Floats, shared: SharedState, steady: bool) -> None:
        """While `steady`, the axes keep their ranges."""
        old, self._point, self._curves = self._shared, point, {}
        if old and (steady or old.axis == shared.axis):
            self._show_shared(replace(shared, axis=old.axis, ticks=old.ticks), steady)
        else:
            self._shared = shared
            self._arrange()

    def search(self, text: str) -> None:
        self._search = text
        self._arrange()

    def reveal(self, index: int) -> None:
        for view in self._listed:
            if view.profile.index == index:
                self.ensureWidgetVisible(view, 0, 0)

    def fits_in_a_row(self, width: int) -> bool:
        return len(self.views) * _LEAST_WIDTH <= width - self._gutter

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def scrollContentsBy(self, across: int, down: int) -> None:
        if self._shared:
            self._show_shared(self._shared, steady=False)
        super().scrollContentsBy(across, down)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Shows the whole curve of the field that gets the focus."""
        moved = super().focusNextPrevChild(forwards)
        for view in self._listed:
            if view.field.hasFocus():
                self.ensureWidgetVisible(view, 0, 0)
        return moved

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and watched is self._content:
            self._paint_axis()
        return super().eventFilter(watched, event)

    def _show_shared(self, shared: SharedState, steady: bool) -> None:
        self._shared = shared
        for view in self._in_sight():
            view.show_value(float(self._point[view.profile.index]), shared, steady)

    def _in_sight(self) -> list[CurveView]:
        top, height = self.verticalScrollBar().value(), self._row_height
        first, last = top // height, (top + self.height()) // height
        return self._listed[first * self._across : (last + 1) * self._across]

    def _arrange(self) -> None:
        if not (shared := self._shared):
            return
        self._listed = [view for view in self.views if has_words(view.profile.basis.label, self._search)]
        room, count = self.maximumViewportSize(), max(1, len(self._listed))
        metrics = QFontMetrics(tick_font(self.font()))
        labels = (*shared.axis.ticks(6).labels, shared.ticks.note)
        self._gutter = max(map(metrics.horizontalAdvance, labels)) + 2
        width = room.width() - self._gutter
        bar = self.verticalScrollBar().sizeHint().width()
        down = ceil(count / max(1, (width - bar) // _LEAST_WIDTH))
        in_sight = max(1, room.height() // _LEAST_HEIGHT)
        self._across = ceil(count / down) if down <= in_sight else max(1, (width - bar) // _LEAST_WIDTH)
        width = (width - bar * (down > in_sight)) // self._across
        # Where there are more rows than fit, a part of the next one shows that there are.
        height = (
            room.height() // down if down <= in_sight else max(_LEAST_HEIGHT, int(room.height() / (in_sight + 0.3)))
        )
        height = self._row_height = min(height, max(_LEAST_HEIGHT, width * 5 // 4))
        self._content.resize(self._gutter + self._across * width, down * height)
        for place, view in enumerate(self._listed):
            row, column = divmod(place, self._across)
            view.setGeometry(self._gutter + column * width, row * height, width, height)
        self._curves = {}
        self._show_shared(replace(shared, ticks=shared.axis.ticks(int(np.clip(height // 34, 5, 6)))), steady=False)
        listed = set(self._listed)
        for view in self.views:
            view.setVisible(view in listed)
        self._content.update()

    def _curve_of(self, index: int) -> Curve:
        """The first curve to be painted has all those in sight computed in one go."""
        assert self._profiles
        if index not in self._curves:
            views = *self._in_sight(), next(view for view in self.views if view.profile.index == index)
            axes = {view.profile.index: view.axis for view in views if view.profile.index not in self._curves}
            self._curves |= self._profiles.curves(self._point, axes, self._shared.given if self._shared else None)
        return self._curves[index]

    def _paint_axis(self) -> None:
        with QPainter(self._content) as painter:
            painter.setFont(tick_font(self.font()))
            painter.setPen(QColor(colours().muted))
            if not self._shared:
                return
            if self.views and not self._listed:
                painter.drawText(
                    self._content.rect(), Qt.AlignmentFlag.AlignCenter, _("No feature has this in its name.")
                )
            metrics, ticks = painter.fontMetrics(), self._shared.ticks
            for view in self._in_sight()[:: self._across]:
                heights = [*view.y_of(np.array(ticks.values)).tolist(), view.field.geometry().center().y()]
                for y, text in zip(heights, (*ticks.labels, ticks.note), strict=True):
                    left = self._gutter - metrics.horizontalAdvance(text)
                    painter.drawText(QPointF(left, view.y() + y + metrics.capHeight() / 2), text)


def _identity(profile: Profile) -> tuple[int, str, str]:
    return profile.basis.column, profile.basis.name, profile.basis.kind

"""The parts of a forecast over time, a plot for each: its growth, and the shape of each season."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QToolTip

from engine.output.over_time.components import Component
from gui.plots.canvas import Canvas, padded
from gui.plots.grid import PlotGrid
from gui.plots.items import Curve
from gui.theme import colours, faint
from gui.widgets.controls import plain_tooltip

_HEIGHT = 160


class ComponentPlot(Canvas):
    def __init__(self) -> None:
        super().__init__("")
        self.component: Component | None = None
        self.bars = self.add(pg.BarGraphItem(x=[0], height=[0], width=0.7))
        self.zero, self.line, self.ahead = (self.add(Curve(antialias=True)) for _curve in range(3))
        self.restyled.connect(self._draw)

    def show_component(self, component: Component) -> None:
        self.component = component
        self.setAccessibleName(component.title)
        self.setAccessibleDescription(component.sentence)
        self.name_axes("", component.axis)
        self.x_axis.dates, self.x_axis.names = not component.names, component.names
        self.x_axis.setGrid(False if component.bars else 255)
        self._draw()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.component:
            QToolTip.showText(event.globalPosition().toPoint(), plain_tooltip(self.component.sentence), self)

    def _draw(self) -> None:
        if not (shown := self.component):
            return
        theme, split = colours(), len(shown.x) - shown.ahead
        left, right = shown.x[0] - 0.6 * shown.bars, shown.x[-1] + 0.6 * shown.bars
        self.show_range(left, right, *padded(np.append(shown.y, [0.0] * bool(shown.names))))
        self.bars.setOpts(x=shown.x[: split * shown.bars or 1], height=shown.y[: split * shown.bars or 1])
        self.bars.setOpts(pen=pg.mkPen(None), brush=faint(theme.exact, 0.7))
        self.bars.setVisible(shown.bars)
        self.zero.setData(np.array([left, right]), np.zeros(2), pen=pg.mkPen(theme.muted))
        self.zero.setVisible(bool(shown.names))
        pen = pg.mkPen(theme.exact, width=2) if shown.names else pg.mkPen(theme.data, width=1 + (split < 200) / 2)
        self.line.setData(shown.x[:split], shown.y[:split], pen=pen)
        self.line.setVisible(not shown.bars)
        self.ahead.setData(shown.x[split:], shown.y[split:], pen=pg.mkPen(theme.forecast, width=2))
        self.ahead.setVisible(bool(shown.ahead))


class ComponentPlots(PlotGrid[ComponentPlot]):
    def __init__(self) -> None:
        super().__init__(ComponentPlot, columns=1, height=_HEIGHT)

    def drawing(self, components: Sequence[Component]) -> Iterator[None]:
        """Shows them, a plot at each step."""
        for plot, component in zip(self.placing([each.title for each in components]), components, strict=True):
            plot.show_component(component)
            yield

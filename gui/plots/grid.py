"""Plots under their titles, one or two to a row."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from gui.widgets.controls import label

Plot = TypeVar("Plot", bound=QWidget)
_MOST_PLOTS, _LEAST_HEIGHT = 4, 195


class PlotGrid(QWidget, Generic[Plot]):
    """With two to a row, the first of an odd number takes the whole width."""

    def __init__(self, make: Callable[[], Plot], columns: int, height: int = _LEAST_HEIGHT) -> None:
        super().__init__()
        self.plots: list[Plot] = []
        self._titles: list[QLabel] = []
        self._make, self._least, self._height = make, height, height
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._columns = columns
        for column in range(columns):
            self._grid.setColumnStretch(column, 1)

    def fit_height(self, pixels: int) -> None:
        """For each plot."""
        self._height = max(pixels, self._least)
        for plot in self.plots:
            plot.setFixedHeight(self._height)

    def placing(self, titles: Sequence[str]) -> Iterator[Plot]:
        """A plot for each title, built only when its turn comes. The rows have their room from the start."""
        odd = len(titles) % self._columns
        for plot, unused in zip(self.plots[len(titles) :], self._titles[len(titles) :], strict=True):
            plot.hide()
            unused.hide()
        for row in range(_MOST_PLOTS // self._columns):
            self._grid.setRowMinimumHeight(2 * row + 1, self._least if self._columns * row < len(titles) else 0)
        for index, title in enumerate(titles):
            if index == len(self.plots):
                self.plots.append(self._make())
                self.plots[index].setFixedHeight(self._height)
                self._titles.append(label(bold=True))
            row, column = divmod(index + odd * (index > 0), self._columns)
            self._titles[index].setText(title)
            widgets: list[QWidget] = [self._titles[index], self.plots[index]]
            for below, widget in enumerate(widgets):
                self._grid.removeWidget(widget)
                self._grid.addWidget(widget, 2 * row + below, column, 1, 1 + odd * (index == 0))
                widget.show()
            yield self.plots[index]

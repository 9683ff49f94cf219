"""The diagnostic plots: up to four of the residuals."""

from collections.abc import Iterator

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import Scatter
from engine.text.translation import _
from gui.plots.rows import RowPlot
from gui.state.selection import Selection
from gui.widgets.controls import label

LEAST_HEIGHT = 195


class ResidualPlots(QWidget):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self.plots: list[RowPlot] = []
        self._titles = [label(bold=True) for _plot in range(4)]
        self._note, self._height = label(muted=True), LEAST_HEIGHT
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, title in enumerate(self._titles):
            grid.addWidget(title, index // 2 * 2, index % 2)
            grid.setColumnStretch(index % 2, 1)
        grid.addWidget(self._note, 4, 0, 1, 2)

    def fit_height(self, pixels: int) -> None:
        """For each plot."""
        self._height = max(pixels, LEAST_HEIGHT)
        for plot in self.plots:
            plot.setFixedHeight(self._height)

    def drawing(self, analysis: Analysis, scatters: list[Scatter]) -> Iterator[None]:
        """Shows the scatters, a plot at each step."""
        if not scatters:
            return
        for index, title in enumerate(self._titles):
            wanted = index < len(scatters)
            title.setText(scatters[index].title if wanted else "")
            self._grid.setRowMinimumHeight(index // 2 * 2 + 1, LEAST_HEIGHT if index // 2 * 2 < len(scatters) else 0)
            title.setVisible(wanted)
            if index < len(self.plots):
                self.plots[index].setVisible(wanted)
        notes, shown, count = [], int(analysis.design.used[scatters[0].drawn].sum()), analysis.fit.count
        if any(scatter.guide == "cook" for scatter in scatters):
            notes.append(_("Beyond the curved lines, Cook's distance is over 0.5 and 1."))
        if shown < count:
            notes.append(_("Showing {shown:,} of {count:,} rows, with the extremes.").format(shown=shown, count=count))
        self._note.setText(" ".join(notes))
        self._note.setVisible(bool(notes))
        for index, scatter in enumerate(scatters):
            if index == len(self.plots):
                self.plots.append(RowPlot(self._selection))
                self.plots[index].setFixedHeight(self._height)
                self._grid.addWidget(self.plots[index], index // 2 * 2 + 1, index % 2)
            self.plots[index].show_scatter(analysis, scatter)
            yield

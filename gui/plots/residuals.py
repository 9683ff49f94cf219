"""The diagnostic plots: up to four of the residuals, and the scatter matrix."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import Scatter, ScatterMatrix
from engine.text.format import figure
from engine.text.translation import _
from gui.plots.rows import RowPlot
from gui.state.selection import Selection
from gui.widgets.controls import ElidedLabel, label

_PLOT_HEIGHT = 195


class ResidualPlots(QWidget):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self.plots: list[RowPlot] = []
        self._titles = [label(bold=True) for _plot in range(4)]
        self._note = label(muted=True)
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, title in enumerate(self._titles):
            grid.addWidget(title, index // 2 * 2, index % 2)
            grid.setColumnStretch(index % 2, 1)
        grid.addWidget(self._note, 4, 0, 1, 2)

    def drawing(self, analysis: Analysis, scatters: list[Scatter]) -> Iterator[None]:
        """Shows the scatters, a plot at each step."""
        for index, title in enumerate(self._titles):
            wanted = index < len(scatters)
            title.setText(scatters[index].title if wanted else "")
            self._grid.setRowMinimumHeight(index // 2 * 2 + 1, _PLOT_HEIGHT if index // 2 * 2 < len(scatters) else 0)
            title.setVisible(wanted)
            if index < len(self.plots):
                self.plots[index].setVisible(wanted)
        notes, shown, count = [], len(scatters[0].drawn), analysis.fit.count
        if any(scatter.guide == "cook" for scatter in scatters):
            notes.append(_("Beyond the curved lines, Cook's distance is over 0.5 and 1."))
        if shown < count:
            notes.append(_("Showing {shown:,} of {count:,} rows, with the extremes.").format(shown=shown, count=count))
        self._note.setText(" ".join(notes))
        self._note.setVisible(bool(notes))
        for index, scatter in enumerate(scatters):
            if index == len(self.plots):
                self.plots.append(RowPlot(self._selection))
                self.plots[index].setFixedHeight(_PLOT_HEIGHT)
                self._grid.addWidget(self.plots[index], index // 2 * 2 + 1, index % 2)
            self.plots[index].show_scatter(analysis, scatter)
            yield


class ScatterMatrixView(QWidget):
    """Plots below the diagonal, names on it, and correlations above."""

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self.plots: dict[tuple[int, int], RowPlot] = {}
        self.texts: dict[tuple[int, int], ElidedLabel] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(3)

    def drawing(self, analysis: Analysis, matrix: ScatterMatrix) -> Iterator[None]:
        """Shows the matrix, a plot at each step."""
        size = len(matrix.names)
        for cell, widget in (self.plots | self.texts).items():
            widget.setVisible(max(cell) < size)
        for index in range(max(size, self._grid.columnCount())):
            self._grid.setColumnStretch(index, index < size)
            self._grid.setRowMinimumHeight(index, (index < size) * min(200, 500 // size))
        for row in range(size):
            for column in range(row, size):
                self._text(row, column).show_text(
                    matrix.names[row]
                    if row == column
                    else f"r = {figure(round(matrix.correlations[row, column], 3), 3)}"
                )
        for cell, scatter in matrix.scatters.items():
            if cell not in self.plots:
                self.plots[cell] = RowPlot(self._selection, bare=True)
                self.plots[cell].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
                self._grid.addWidget(self.plots[cell], *cell)
            self.plots[cell].show_scatter(analysis, scatter)
            yield

    def _text(self, row: int, column: int) -> ElidedLabel:
        if (row, column) not in self.texts:
            text = self.texts[row, column] = ElidedLabel()
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            text.setFrameShape(ElidedLabel.Shape.StyledPanel)
            font = text.font()
            font.setBold(row == column)
            text.setFont(font)
            self._grid.addWidget(text, row, column)
        return self.texts[row, column]

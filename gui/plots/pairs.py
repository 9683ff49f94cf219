"""The scatter matrix: plots below the diagonal, names on it, and correlations above."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.scatter_matrix import ScatterMatrix
from engine.text.format import UNDEFINED, figure
from engine.text.translation import _
from gui.plots.rows import RowPlot
from gui.state.selection import Selection
from gui.theme import colours, faint
from gui.widgets.controls import plain_tooltip, pop_up
from gui.widgets.image_actions import image_actions
from gui.widgets.two_lines import in_two_lines

_GAP = 5


class ScatterMatrixView(QWidget):
    """The plots of the first column and of the last row carry the axes' values."""

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self.matrix: ScatterMatrix | None = None
        self.plots: dict[tuple[int, int], RowPlot] = {}
        self._left = self._bottom = 0
        self.setAccessibleName(_("Pairs"))
        self.setMinimumHeight(300)
        self.addActions(image_actions(self))

    def drawing(self, analysis: Analysis, matrix: ScatterMatrix) -> Iterator[None]:
        """Shows the matrix, a plot at each step."""
        self.matrix, last = matrix, len(matrix.names) - 1
        self.setAccessibleDescription(" ".join(self._description(*cell) for cell in matrix.scatters))
        self._left, self._bottom = 0, self.fontMetrics().height() + 6
        for cell, plot in self.plots.items():
            plot.setVisible(cell in matrix.scatters)
        for (row, column), scatter in matrix.scatters.items():
            if (row, column) not in self.plots:
                self.plots[row, column] = RowPlot(self._selection, within=self)
            plot = self.plots[row, column]
            for axis, place, values in ((plot.x_axis, column, scatter.x), (plot.y_axis, row, scatter.y)):
                axis.dates, axis.whole = matrix.dates[place], not (values[scatter.drawn] % 1).any()
            plot.x_axis.setVisible(row == last)
            plot.y_axis.setVisible(column == 0)
            plot.show_scatter(analysis, scatter)
            self._left = max(self._left, plot.y_axis.widest + 9)
            self._place_plots()
            plot.show()
            self.update()
            yield

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_plots()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self.actions(), event.globalPos())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            under = [self._description(*cell) for cell in self._text_cells() if self._cell(*cell).contains(event.pos())]
            QToolTip.showText(event.globalPos(), plain_tooltip(under[0]) if under else "", self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, font = colours(), self.font()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.background)
            painter.setPen(theme.grid)
            for cell in self.matrix.scatters if self.matrix else ():
                painter.drawRect(self._cell(*cell).adjusted(-1, -1, 0, 0))
            for row, column in self._text_cells():
                assert self.matrix
                box, r = self._cell(row, column), float(self.matrix.correlations[row, column])
                font.setBold(row == column)
                painter.setFont(font)
                painter.setPen(theme.text)
                if row == column:
                    lines = in_two_lines(self.matrix.names[row], font, box.width() - 2)
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "\n".join(lines))
                else:
                    painter.fillRect(box, faint(theme.data, 0.03 + 0.25 * min(r * r, 1) if r == r else 0.03))
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "r = " + _rounded(r))

    def _text_cells(self) -> list[tuple[int, int]]:
        size = len(self.matrix.names) if self.matrix else 0
        return [(row, column) for row in range(size) for column in range(row, size)]

    def _description(self, row: int, column: int) -> str:
        assert self.matrix
        names, r = self.matrix.names, figure(self.matrix.correlations[row, column], 3)
        text = _("The correlation of “{first}” and “{second}” is {r}.")
        return names[row] if row == column else text.format(first=names[row], second=names[column], r=r)

    def _cell(self, row: int, column: int) -> QRect:
        size = len(self.matrix.names) if self.matrix else 1
        width, height = (self.width() - self._left - _GAP) // size, (self.height() - self._bottom - _GAP) // size
        return QRect(self._left + _GAP + column * width, _GAP + row * height, width - _GAP, height - _GAP)

    def _place_plots(self) -> None:
        for (row, column), plot in self.plots.items():
            left, bottom = self._left * plot.y_axis.isVisible(), self._bottom * plot.x_axis.isVisible()
            plot.y_axis.setWidth(left)
            plot.x_axis.setHeight(bottom)
            plot.setGeometry(self._cell(row, column).adjusted(-left, 0, 0, bottom))


def _rounded(r: float) -> str:
    digits = 2 if abs(r) < 0.99 else 4
    return f"{round(r, digits) + 0:.{digits}f}".replace("-", "−") if r == r else UNDEFINED

"""The scatter matrix, and the choice of its columns."""

from collections.abc import Callable
from functools import partial
from typing import Any

from engine.analysis.analysis import Analysis
from engine.analysis.scatter_matrix import MOST_COLUMNS, ScatterMatrix, scatter_matrix
from engine.problems import Refusal
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.plots.pairs import ScatterMatrixView
from gui.state.selection import Selection
from gui.state.session import Session
from gui.widgets.controls import Choice, label, plain_tooltip, row_of


class PairsPage(AnalysisView):
    def __init__(self, session: Session, selection: Selection) -> None:
        super().__init__(session)
        self._wanted: list[int] = []
        """The ids of the columns that the user chose; none for those that matter most."""
        self.matrix = ScatterMatrixView(selection)
        self.columns = [Choice(_("Column {number}").format(number=place + 1)) for place in range(MOST_COLUMNS)]
        for place, box in enumerate(self.columns):
            box.chosen.connect(partial(self._choose, place))
        self.body.addWidget(row_of(*self.columns, stretch=False))
        self.body.addWidget(self.matrix, 1)
        self.body.addWidget(label(_("Click or drag over points to select their rows."), muted=True))
        self.fill_height()
        self.document.replaced.connect(self._forget)

    def view_state(self) -> list[int]:
        return self._wanted

    def restore_view(self, state: list[int]) -> None:
        self._wanted = [int(column) for column in state]
        self.refresh()

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        wanted = tuple(self._wanted)

        def compute() -> tuple[Analysis, ScatterMatrix]:
            if not (matrix := scatter_matrix(analysis, wanted)).columns:
                raise Refusal("no_pairs", _("Pairs needs a column of numbers or dates besides the target."))
            return analysis, matrix

        return compute

    def present(self, result: tuple[Analysis, ScatterMatrix]) -> None:
        analysis, matrix = result
        for place, box in enumerate(self.columns):
            column = matrix.columns[place] if place < len(matrix.columns) else None
            box.offer(matrix.choices | ({None: _("(none)")} if place or len(matrix.columns) > 1 else {}))
            box.show_value(column)
            box.setToolTip(plain_tooltip(box.currentText()))
            box.setVisible(place < len(matrix.choices))
        self.step_runner.start(self.matrix.drawing(analysis, matrix))

    def _choose(self, place: int, column: int | None) -> None:
        """If another place has this column, they swap."""
        assert self.matrix.matrix
        columns: list[int | None] = [*self.matrix.matrix.columns, *[None] * MOST_COLUMNS]
        if column is not None and column in columns:
            columns[columns.index(column)] = columns[place]
        columns[place] = column
        self.restore_view([each for each in columns if each is not None])

    def _forget(self) -> None:
        self._wanted = []

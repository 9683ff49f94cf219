"""The steps of the search for a model, as error against size. The model of any step can be taken."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QVBoxLayout, QWidget

from engine.output.suggestion.sentences import validation_note
from engine.output.suggestion.steps import step_table
from engine.text.translation import _
from gui.panels.notices import Notices
from gui.panels.offer import OfferLine
from gui.plots.search_steps import StepsPlot
from gui.state.suggestions import Suggestions
from gui.widgets.controls import action, button, label, row_of
from gui.widgets.result_table import TitledResultTable


class SuggestedPage(QWidget):
    def __init__(self, suggestions: Suggestions) -> None:
        super().__init__()
        self._suggestions = suggestions
        self.line, self.plot, self.table = OfferLine(suggestions), StepsPlot(), TitledResultTable()
        self.notices, self._validation = Notices(suggestions.session.document), label(muted=True)
        self._hint = label(_("Click a point or a row to use that model."), muted=True)
        self._ask = row_of(button(_("Suggest a Model"), suggestions.ask))
        self.plot.chosen.connect(suggestions.take)
        view = self.table.view
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        view.clicked.connect(self._take)
        use = action(self, _("Use Selected"), lambda: self._take(view.currentIndex()), "Return")
        use.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        view.addAction(use)
        layout = QVBoxLayout(self)
        for widget in (self.line, self._ask, self.plot, self._hint, self.table, self._validation, self.notices):
            layout.addWidget(widget)
        layout.addStretch(1)
        suggestions.changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        if self._suggestions.offer is None and not event.spontaneous():
            self._suggestions.ask()
        self._show()

    def _take(self, index: QModelIndex) -> None:
        if (offer := self._suggestions.offer) and index.isValid():
            self._suggestions.take(offer.suggestion.steps[index.row()])

    def _show(self) -> None:
        if not self.isVisible():
            return
        state, offer = self._suggestions, self._suggestions.offer
        self._ask.setVisible(not state.lane.busy and (offer is None or offer.stopped))
        for widget in (self.plot, self._hint, self.table, self._validation):
            widget.setVisible(offer is not None and offer.suggestion.found)
        self.notices.show_problems(offer.suggestion.problems if offer else ())
        if offer and offer.suggestion.found:
            self.plot.show_offer(offer, state.model)
            self.table.show_table(step_table(offer, state.model))
            self._validation.setText(validation_note(offer.suggestion.validation))

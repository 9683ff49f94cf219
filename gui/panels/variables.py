"""Choosing the target and the features."""

from math import sqrt

import numpy as np
from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidgetItem, QSizePolicy, QVBoxLayout, QWidget

from engine.analysis.suggestion.result import Gain
from engine.background import is_quick
from engine.data.column import KIND_NAMES
from engine.model.default_model import passed_over
from engine.model.editing import changing_target, possible_targets, toggling, using_every_number
from engine.model.shaping import terms_in_brief
from engine.model.target import outcomes
from engine.output.suggestion.sentences import gain_in_brief, gain_sentence
from engine.text.format import has_words
from engine.text.translation import _
from gui.panels.feature_list import COLUMN, Details, FeatureList
from gui.panels.over_time import TimeControls
from gui.panels.term_menu import TermMenu
from gui.state.suggestions import Suggestions
from gui.widgets.controls import Choice, action, button, fill_menu, label, pop_up, row_of

_ROWS_WITHOUT_SEARCH = 6


class Variables(QWidget):
    def __init__(self, suggestions: Suggestions, summary: QWidget) -> None:
        super().__init__()
        session = suggestions.session
        self._suggestions, self._session, self._document = suggestions, session, session.document
        self._importances: dict[int, float] = {}
        self._spec, self._table = self._document.spec, self._document.table
        self._chosen: set[int] = set()
        self._reasons: dict[int, str] = {}
        self._unused_rows = 0
        """Wholly blank rows, whose cells are not counted as blanks."""
        self._rows: list[tuple[int, str, bool]] = []
        self.target = Choice(_("Target"))
        self.target.chosen.connect(self._choose_target)
        self.search = QLineEdit(placeholderText=_("Search"), clearButtonEnabled=True)
        self.search.setAccessibleName(_("Search the features"))
        self.search.textChanged.connect(self._filter)
        self.features = FeatureList(self._details)
        self.features.itemChanged.connect(self._tick)
        self.features.menu_asked.connect(self._open_menu)
        self._by_importance = action(self, _("List by Importance"), self._show, "", "by_importance")
        self._by_importance.setCheckable(True)
        self.feature_actions = [
            action(self, _("Use Every Numeric Column"), self._use_all),
            action(self, _("Use No Features"), lambda: self._document.change_model(features=(), products=())),
            self._by_importance,
        ]
        self.log = QCheckBox(_("log"))
        self.log.setToolTip(_("Fit the target's logarithm, so that effects are percentages."))
        self.log.clicked.connect(lambda checked: self._document.set_model(self._document.spec.with_log_target(checked)))
        self.target.setSizePolicy(self.search.sizePolicy())
        self.yes, self._equals = Choice(_("The outcome that counts as yes")), label("=", wrap=False)
        self.yes.setToolTip(self.yes.accessibleName())
        self.yes.setSizePolicy(self.search.sizePolicy())
        self.yes.chosen.connect(self._choose_yes)
        choosing = row_of(label(_("Target"), wrap=False), self.target, self._equals, self.yes, self.log, stretch=False)
        self._show_outcomes()
        self.suggest = button(_("Suggest"), suggestions.ask)
        self.suggest.setToolTip(_("Search for the features and terms that predict new rows best."))
        self._searching = row_of(label(_("From"), wrap=False), self.search, self.suggest, stretch=False)
        keeps_room = self.search.sizePolicy()
        keeps_room.setRetainSizeWhenHidden(True)
        self.search.setSizePolicy(keeps_room)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        self.time = TimeControls(session)
        for widget in (choosing, self.time, summary, self._searching):
            widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            layout.addWidget(widget)
        layout.addWidget(self.features, 1)
        layout.setVerticalSizeConstraint(QVBoxLayout.SizeConstraint.SetMaximumSize)  # No taller than the list needs.
        self._document.replaced.connect(self.search.clear)
        self._document.changed.connect(self._show)
        session.analysed.connect(self._follow_analysis)
        session.hiding_changed.connect(self._follow_analysis)
        suggestions.changed.connect(self.features.viewport().update)

    def _choose_target(self, column: int) -> None:
        self._document.set_model(changing_target(self._document.table, self._document.spec, column))

    def _choose_yes(self, yes: str) -> None:
        if self._outcomes and yes == self._outcomes[0]:
            self._document.change_model(target_reference=self._outcomes[1])

    def _show_outcomes(self) -> None:
        """They take the place of “log”, and come from the analysis, as finding a long column's texts is slow."""
        analysis = self._session.snapshot.current
        self._outcomes = outcomes(analysis.table, analysis.spec) if analysis and analysis.target.kind == "text" else ()
        self.yes.offer({text: text for text in sorted(self._outcomes)})
        self.yes.show_value(self._outcomes and self._outcomes[1])
        self.log.setHidden(bool(self._outcomes))
        for part in (self._equals, self.yes):
            part.setVisible(bool(self._outcomes))

    def _use_all(self) -> None:
        self._document.set_model(using_every_number(self._document.table, self._document.spec))

    def _tick(self, item: QListWidgetItem) -> None:
        self._document.set_model(toggling(self._document.table, self._document.spec, item.data(COLUMN)))

    def _filter(self) -> None:
        for row in range(self.features.count()):
            self.features.setRowHidden(row, not has_words(self.features.item(row).text(), self.search.text()))

    def _open_menu(self, column: int | None, where: QPoint, with_commands: bool) -> None:
        if column is None:
            pop_up(self.features, self.feature_actions, where)
            return
        menu = TermMenu(self.features, self._document, self._session.snapshot.current, column, self._gain(column))
        fill_menu(menu, [None, *self.feature_actions] if with_commands else [])
        menu.popup(where)

    def _gain(self, column: int) -> Gain | None:
        return None if self._session.answer_hidden else (self._suggestions.gains or {}).get(column)

    def _follow_analysis(self) -> None:
        analysis = self._session.snapshot.current
        self._importances = analysis.importances if analysis and not self._session.answer_hidden else {}
        self._show_outcomes()
        if analysis:  # A model over time chooses for itself.
            self.log.setChecked(analysis.spec.log_target)
        if self._by_importance.isChecked():
            self._list_columns()
        self.features.viewport().update()

    def _show(self) -> None:
        spec, table = self._spec, self._table = self._document.spec, self._document.table
        self._chosen, self._reasons = set(spec.feature_columns), passed_over(table, spec)
        quick = table.columns and is_quick(len(table) * len(table.columns))
        self._unused_rows = int((~np.any([column.present for column in table.columns], axis=0)).sum()) if quick else 0
        self.target.offer({column.id: column.name for column in possible_targets(table, spec)})
        self.target.show_value(spec.target)
        if spec.time is None or not spec.auto_log:
            self.log.setChecked(spec.log_target)
        self.suggest.setVisible(spec.time is None)
        numbers = spec.target is not None and table.column(spec.target).kind == "number"
        self.log.setEnabled(spec.log_target or (numbers and spec.family == "linear"))
        self._list_columns()
        self.features.viewport().update()

    def _list_columns(self) -> None:
        """The target and the time are listed only while they have terms of the user's, such as lags."""
        taken = {self._spec.target, self._spec.time} - self._chosen
        columns = [column for column in self._table.columns if column.id not in taken]
        if self._by_importance.isChecked():
            columns.sort(key=lambda column: -self._importances.get(column.id, -1))
        rows = [(column.id, column.name, column.id in self._chosen) for column in columns]
        with QSignalBlocker(self.features):
            # Items are reused, as one of them may be in the middle of being clicked.
            while self.features.count() > len(rows):
                self.features.takeItem(self.features.count() - 1)
            self.features.addItems([""] * (len(rows) - self.features.count()))
            for place, (column, name, chosen) in enumerate(rows):
                if self._rows[place : place + 1] != [(column, name, chosen)]:
                    item = self.features.item(place)
                    item.setText(name)
                    item.setData(COLUMN, column)
                    item.setCheckState(Qt.CheckState.Checked if chosen else Qt.CheckState.Unchecked)
        self._rows = rows
        for part in (self._searching, self.features):
            part.setVisible(bool(rows) or self._spec.time is None)
        self.features.setMaximumHeight(self.features.height_of(max(len(rows), 2)))
        self.search.setVisible(len(rows) > _ROWS_WITHOUT_SEARCH or bool(self.search.text()))
        if self.search.text():
            self._filter()

    def _details(self, column_id: int) -> Details:
        column, chosen, reason = self._table.column(column_id), column_id in self._chosen, self._reasons.get(column_id)
        importance = self._importances.get(column.id, 0.0) if chosen and not self._session.answer_hidden else None
        reason = reason if self._unused_rows < len(column) else None
        kind = reason if reason and not chosen and column.kind == "number" else _(KIND_NAMES[column.kind])
        # Counting a long text column's blanks would hold the window, so that waits for the analysis.
        counted = column.kind != "text" or is_quick(len(column)) or self._session.snapshot.current
        blanks = len(column) - column.count - self._unused_rows if counted else 0
        remarks = [kind, *[_("{count:,} blank").format(count=blanks)] * bool(blanks)]
        terms = terms_in_brief(self._table, self._spec, column.id) if chosen else ""
        lines = [column.name, " · ".join(filter(None, [*remarks, terms]))]
        if importance is not None:
            text = _(
                "It accounts for about {share:.0%} of the target's variation. Features that move together share it."
            )
            lines.append(text.format(share=importance))
        # Nearly all are numbers, so that is said only where there is room.
        brief = remarks[1:] if blanks and kind == _(KIND_NAMES["number"]) else remarks
        bar = importance and sqrt(importance / max(self._importances.values()))
        if gain := self._gain(column_id):
            lines.append(gain_sentence(self._table, gain))
        insisted, barred = column_id in self._spec.insisted, column_id in self._spec.barred
        if insisted or barred:
            lines.append(_("A suggested model must use it.") if insisted else _("A suggested model must not use it."))
            terms = " · ".join(filter(None, [_("insisted") if insisted else _("barred"), terms]))
        return Details(" · ".join(brief), terms, bar, "\n".join(lines), gain_in_brief(gain) if gain else "")

"""Choosing the target and the features."""

from math import sqrt
from unicodedata import normalize

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidgetItem, QSizePolicy, QVBoxLayout, QWidget

from engine.background import is_quick
from engine.data.column import KIND_NAMES, Column
from engine.model.default_model import passed_over
from engine.model.editing import changing_target, possible_targets, toggling, using_every_number
from engine.text.translation import _
from gui.panels.feature_list import DETAILS, Details, FeatureList
from gui.state.session import Session
from gui.widgets.controls import Choice, action, label, plain_tooltip, row_of

_COLUMN = Qt.ItemDataRole.UserRole
_ROWS_WITHOUT_SEARCH = 6


class Variables(QWidget):
    def __init__(self, session: Session, summary: QWidget) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self._importances: dict[int, float] = {}
        self.target = Choice(_("Target"))
        self.target.chosen.connect(self._choose_target)
        self.search = QLineEdit(placeholderText=_("Search"), clearButtonEnabled=True)
        self.search.setAccessibleName(_("Search the features"))
        self.search.textChanged.connect(self._filter)
        self.features = FeatureList()
        self.features.itemChanged.connect(self._tick)
        self.features.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.feature_actions = [
            action(self, _("Use Every Numeric Column"), self._use_all),
            action(self, _("Use No Features"), lambda: self._document.change_model(features=())),
            action(self, _("List by Importance"), self._show, "", "by_importance"),
        ]
        self.feature_actions[-1].setCheckable(True)
        self.features.addActions(self.feature_actions)
        self.intercept = QCheckBox(_("Intercept"))
        self.intercept.clicked.connect(lambda checked: self._document.change_model(intercept=checked))
        self.target.setSizePolicy(self.search.sizePolicy())
        choosing = row_of(label(_("Target"), wrap=False), self.target, stretch=False)
        searching = row_of(label(_("From"), wrap=False), self.search, self.intercept, stretch=False)
        keeps_room = self.search.sizePolicy()
        keeps_room.setRetainSizeWhenHidden(True)
        self.search.setSizePolicy(keeps_room)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (choosing, summary, searching):
            widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            layout.addWidget(widget)
        layout.addWidget(self.features, 1)
        layout.setVerticalSizeConstraint(QVBoxLayout.SizeConstraint.SetMaximumSize)  # No taller than the list needs.
        self._document.replaced.connect(self.search.clear)
        self._document.changed.connect(self._show)
        session.analysed.connect(self._follow_analysis)

    def _choose_target(self, column: int) -> None:
        self._document.set_model(changing_target(self._document.table, self._document.spec, column))

    def _use_all(self) -> None:
        self._document.set_model(using_every_number(self._document.table, self._document.spec))

    def _tick(self, item: QListWidgetItem) -> None:
        self._document.set_model(toggling(self._document.table, self._document.spec, item.data(_COLUMN)))

    def _filter(self) -> None:
        words = _folded(self.search.text()).split()
        for row in range(self.features.count()):
            name = _folded(self.features.item(row).text())
            self.features.setRowHidden(row, not all(word in name for word in words))

    def _follow_analysis(self) -> None:
        analysis = self._session.snapshot.current
        self._importances = analysis.importances if analysis else {}
        self._show()

    def _show(self) -> None:
        spec, table = self._document.spec, self._document.table
        self.target.offer({column.id: column.name for column in possible_targets(table, spec)})
        self.target.show_value(spec.target)
        self.intercept.setChecked(spec.intercept)
        chosen, reasons = set(spec.feature_columns), passed_over(table, spec)
        columns = [column for column in table.columns if column.id != spec.target]
        if self.feature_actions[-1].isChecked():
            columns.sort(key=lambda column: -self._importances.get(column.id, -1))
        with QSignalBlocker(self.features):
            # Items are reused, as one of them may be in the middle of being clicked.
            while self.features.count() > len(columns):
                self.features.takeItem(self.features.count() - 1)
            self.features.addItems([""] * (len(columns) - self.features.count()))
            greatest = max(self._importances.values(), default=0) or 1
            for row, column in enumerate(columns):
                self._fill(self.features.item(row), column, column.id in chosen, reasons.get(column.id), greatest)
        self.features.setMaximumHeight(self.features.height_of(max(len(columns), 2)))
        self.search.setVisible(len(columns) > _ROWS_WITHOUT_SEARCH or bool(self.search.text()))
        if self.search.text():
            self._filter()

    def _fill(self, item: QListWidgetItem, column: Column, chosen: bool, reason: str | None, greatest: float) -> None:
        importance = self._importances.get(column.id, 0.0) if chosen else None
        kind = reason if reason and not chosen and column.kind == "number" else _(KIND_NAMES[column.kind])
        # Counting a long text column's blanks would hold the window, so that waits for the analysis.
        counted = column.kind != "text" or is_quick(len(column)) or self._session.snapshot.current
        blanks = len(column) - column.count if counted else 0
        remarks = [kind, *[_("{count:,} blank").format(count=blanks)] * bool(blanks)]
        lines = [column.name, " · ".join(remarks)]
        if importance is not None:
            text = _(
                "It accounts for about {share:.0%} of the target's variation. Features that move together share it."
            )
            lines.append(text.format(share=importance))
        # Nearly all are numbers, so that is said only where there is room.
        brief = remarks[1:] if blanks and kind == _(KIND_NAMES["number"]) else remarks
        item.setText(column.name)
        item.setToolTip(plain_tooltip("\n".join(lines)))
        item.setData(_COLUMN, column.id)
        item.setData(DETAILS, Details(" · ".join(brief), importance and sqrt(importance / greatest)))
        item.setCheckState(Qt.CheckState.Checked if chosen else Qt.CheckState.Unchecked)


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()

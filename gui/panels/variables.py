"""Choosing the target and the features."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QListWidget, QListWidgetItem, QWidget

from engine.model.default_model import passed_over
from engine.model.editing import possible_targets, toggling, using_every_number
from engine.text.translation import _
from gui.state.session import Session
from gui.widgets.controls import Choice, action, plain_tooltip

_COLUMN = Qt.ItemDataRole.UserRole
_ROWS_IN_VIEW = 6


class Variables(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._document = session.document
        self.target = Choice(_("Target"))
        self.target.chosen.connect(self._choose_target)
        self.features = QListWidget()
        self.features.setAccessibleName(_("Features"))
        self.features.setUniformItemSizes(True)
        self.features.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.features.itemChanged.connect(self._tick)
        self.features.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.feature_actions = [
            action(self, _("Use Every Numeric Column"), self._use_all),
            action(self, _("Use No Features"), lambda: self._document.change_model(features=())),
        ]
        self.features.addActions(self.feature_actions)
        self.intercept = QCheckBox(_("Intercept"))
        self.intercept.clicked.connect(lambda checked: self._document.change_model(intercept=checked))
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow(_("Predict"), self.target)
        form.addRow(_("From"), self.features)
        form.addRow("", self.intercept)
        self._document.changed.connect(self._show)

    def _choose_target(self, column: int) -> None:
        self._document.set_model(self._document.spec.predicting(column))

    def _use_all(self) -> None:
        self._document.set_model(using_every_number(self._document.table, self._document.spec))

    def _tick(self, item: QListWidgetItem) -> None:
        self._document.set_model(toggling(self._document.table, self._document.spec, item.data(_COLUMN)))

    def _show(self) -> None:
        spec, table = self._document.spec, self._document.table
        self.target.offer({column.id: column.name for column in possible_targets(table, spec)})
        self.target.show_value(spec.target)
        self.intercept.setChecked(spec.intercept)
        chosen, reasons = set(spec.feature_columns), passed_over(table, spec)
        columns = [column for column in table.columns if column.id != spec.target]
        with QSignalBlocker(self.features):
            # Items are reused, as one of them may be in the middle of being clicked.
            while self.features.count() > len(columns):
                self.features.takeItem(self.features.count() - 1)
            self.features.addItems([""] * (len(columns) - self.features.count()))
            for row, column in enumerate(columns):
                item = self.features.item(row)
                item.setText(
                    column.name
                    + (
                        f"  ({reasons[column.id]})"
                        if column.id in reasons and column.id not in chosen and (column.kind == "text" or column.count)
                        else ""
                    )
                )
                item.setToolTip(plain_tooltip(item.text()))
                item.setData(_COLUMN, column.id)
                item.setCheckState(Qt.CheckState.Checked if column.id in chosen else Qt.CheckState.Unchecked)
        height = max(self.features.sizeHintForRow(0), self.fontMetrics().height())
        self.features.setFixedHeight(
            height * min(max(len(columns), 2), _ROWS_IN_VIEW) + 2 * self.features.frameWidth() + 2
        )

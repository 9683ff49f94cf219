"""A preview of how a file is read, where each decision can be overruled."""

from __future__ import annotations

import codecs
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.data.column import KIND_NAMES, Convention
from engine.data.read.formats import Reading
from engine.data.read.text.encodings import LEGACY_ENCODINGS
from engine.problems import Problem
from engine.project.open import open_file
from engine.project.source import Opened, Source
from engine.text.translation import _
from engine.worker import JobLane
from gui.theme import colours, faint
from gui.widgets.controls import Choice, label
from gui.widgets.progress import JobProgress

_RESULT_ROWS = 5


class ImportDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, source: Source, parent: QWidget) -> None:
        super().__init__(parent)
        assert source.path is not None
        self.setWindowTitle(_("Import settings: {name}").format(name=source.path.name))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._path, self._options = source.path, source.options
        self._opened: Opened | None = None
        self._lane = JobLane(self)
        names = {
            "encoding": _("Encoding"),
            "separator": _("Separator"),
            "sheet": _("Sheet"),
            "header_row": _("Header row"),
            "decimal": _("Decimal mark"),
            "date_order": _("Date order"),
        }
        self.choices = {option: Choice(name) for option, name in names.items()}
        form = QGridLayout()
        for column, (option, choice) in enumerate(self.choices.items()):
            choice.chosen.connect(partial(self._change, option))
            form.addWidget(label(names[option]), 0, column)
            form.addWidget(choice, 1, column)
        labels = {"all_rows": _("Keep All Rows"), "obey_quotes": _("Obey the Quotes"), "as_stored": _("Read as Stored")}
        self.switches = {option: QCheckBox(text) for option, text in labels.items()}
        switches = QHBoxLayout()
        for option, switch in self.switches.items():
            switch.setChecked(getattr(self._options, option))
            switch.toggled.connect(partial(self._change, option))
            switches.addWidget(switch)
        switches.addStretch()
        self._raw, self.result_table = _read_only_table(_("The file")), _read_only_table(_("The result"))
        for table in (self._raw, self.result_table):
            table.horizontalScrollBar().valueChanged.connect(self._fill)
            table.horizontalScrollBar().rangeChanged.connect(self._fill)
        self._notes = QPlainTextEdit(tabChangesFocus=True)
        self._notes.setReadOnly(True)
        self._notes.setAccessibleName(_("What was skipped or converted"))
        self._notes.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self._count = label(bold=True)
        buttons = QDialogButtonBox()
        self._use = buttons.addButton(_("Open Like This"), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(_("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addLayout(form)
        layout.addLayout(switches)
        activity = JobProgress(self._lane, _("Reading"), cancellable=False)
        heading = label(_("The file's first rows"), bold=True)
        for widget in (heading, self._raw, self._count, self.result_table, self._notes, activity, buttons):
            layout.addWidget(widget)
        activity.hide()
        self.resize(900, 640)
        self._offer(None)
        self._read()

    def done(self, result: int) -> None:
        self._lane.close()
        super().done(result)
        if result and self._opened:
            self.chosen.emit(self._opened)

    def _change(self, option: str, value: Any) -> None:
        # Types are set by column name, and these options may change the names.
        if option in ("sheet", "separator", "header_row", "encoding"):
            self._options = replace(self._options, kinds={})
        self._options = replace(self._options, **{option: value})
        self._read()

    def _retype(self, name: str, kind: Any) -> None:
        self._change("kinds", {**self._options.kinds, name: kind})

    def _read(self) -> None:
        self._opened = None
        self._use.setEnabled(False)
        self._lane.start(partial(open_file, self._path, self._options), self._show, self._fail)

    def _fail(self, problem: Problem) -> None:
        self._notes.setPlainText(problem.message)
        self._count.setText(_("The file cannot be read like this"))
        self.result_table.setColumnCount(0)

    def _show(self, opened: Opened) -> None:
        assert opened.reading is not None
        reading, table = opened.reading, opened.reading.table
        self._use.setEnabled(True)
        self._offer(reading)
        self._notes.setPlainText(
            "\n".join(p.message for p in reading.problems) or _("Nothing was skipped or converted.")
        )
        self._count.setText(
            _("Read as {rows:,} rows × {columns:,} columns").format(rows=len(table), columns=len(table.columns))
        )
        rows = min(_RESULT_ROWS, len(table))
        self._raw.clearContents()
        self.result_table.clearContents()
        self._raw.setRowCount(len(reading.preview))
        self._raw.setColumnCount(max(map(len, reading.preview), default=0))
        self.result_table.setRowCount(1 + rows)
        self.result_table.setColumnCount(len(table.columns))
        self.result_table.setHorizontalHeaderLabels(table.names)
        self.result_table.setVerticalHeaderLabels([_("type"), *(str(row + 1) for row in range(rows))])
        self._opened = opened
        self._fill()

    def _fill(self) -> None:
        """Only the columns in view: a thousand drop-downs take long to make, and to delete."""
        if self._opened and (reading := self._opened.reading):
            for table, show in ((self._raw, self._show_raw), (self.result_table, self._show_column)):
                first = max(0, table.horizontalScrollBar().value() - 1)  # At the far end, part of that one shows.
                count = table.viewport().width() // table.horizontalHeader().minimumSectionSize()
                for index in range(first, min(first + count + 2, table.columnCount())):
                    if not (table.item(0, index) or table.cellWidget(0, index)):
                        show(index, reading)

    def _show_raw(self, index: int, reading: Reading) -> None:
        for row, cells in enumerate(reading.preview):
            self._raw.setItem(row, index, item := QTableWidgetItem(cells[index] if index < len(cells) else ""))
            if row + 1 == reading.options.header_row:
                item.setBackground(faint(colours().data, 0.2))

    def _show_column(self, index: int, reading: Reading) -> None:
        column = reading.table.columns[index].part(slice(_RESULT_ROWS))
        plain = replace(column, typed=None, convention=Convention()).listed()
        for row, (value, text) in enumerate(zip(plain, column.listed(), strict=True), 1):
            self.result_table.setItem(row, index, QTableWidgetItem(value or text))
        kind = Choice(column.name, {value: _(text) for value, text in KIND_NAMES.items()})
        kind.show_value(column.kind)
        kind.chosen.connect(partial(self._retype, column.name))
        self.result_table.setCellWidget(0, index, kind)

    def _offer(self, reading: Reading | None) -> None:
        offered = [*range(1, len(reading.preview) + 1 if reading else 11), self._options.header_row]
        rows = {row: _("row {row}").format(row=row) for row in offered if row}
        values: dict[str, dict[Any, str]] = {
            "encoding": {"utf-8": "UTF-8", "utf-16": "UTF-16"}
            | {codec: name.partition("(")[2].rstrip(")") for codec, name in LEGACY_ENCODINGS.items()},
            "separator": {",": _("comma"), ";": _("semicolon"), "\t": _("tab"), " ": _("spaces"), "|": "|"},
            "sheet": {name: name for name in (reading.sheets if reading else ())},
            "header_row": {0: _("none")} | rows,
            "decimal": {".": "1.5", ",": "1,5"},
            "date_order": {"ymd": _("year first"), "dmy": _("day first"), "mdy": _("month first")},
        }
        is_text = not reading or reading.options.separator is not None
        for option, applies in (("obey_quotes", is_text), ("as_stored", not (reading and is_text))):
            self.switches[option].setEnabled(applies or self.switches[option].isChecked())
        for option, choice in self.choices.items():
            given, used = getattr(self._options, option), reading and getattr(reading.options, option)
            found = values[option].get(codecs.lookup(used).name if option == "encoding" and used else used)
            automatic = _("auto: {value}").format(value=found) if found and given is None else _("auto")
            choice.offer({None: automatic} | values[option])
            choice.show_value(given)
            choice.setEnabled({"encoding": is_text, "separator": is_text}.get(option, bool(values[option])))


def _read_only_table(name: str) -> QTableWidget:
    table = QTableWidget()
    table.setAccessibleName(name)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setTabKeyNavigation(False)
    table.setWordWrap(False)
    table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerItem)
    table.horizontalHeader().setMinimumSectionSize(60)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
    return table

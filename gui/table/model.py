"""The table as Qt's views read it: the data's columns, then the results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont

from engine.data.column import Column
from engine.data.column_summary import rounding, statistics, suitable_decimals
from engine.data.parse.cells import unreadable
from engine.text.translation import _
from gui.state.selection import Selection
from gui.state.session import Session
from gui.table import tips
from gui.table.results import RESULTS, Result, results_of
from gui.theme import colours, faint
from gui.widgets.controls import LEFT, RIGHT
from gui.widgets.result_table import Index

CellStyle = tuple[str, bool, QFont | None, QColor | None, QColor | None]
"""A cell's text and whether it is left-aligned; then its font and colours, or None for the defaults."""

_BLOCK = 64
_ROOT = QModelIndex()
# Looking these up inside `data` would triple the time that scrolling takes.
_Role = Qt.ItemDataRole
_DISPLAY, _EDIT, _TIP, _ALIGN = _Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole, _Role.TextAlignmentRole
_FOREGROUND, _BACKGROUND, _FONT = _Role.ForegroundRole, _Role.BackgroundRole, _Role.FontRole
_ACCESSIBLE = _Role.AccessibleDescriptionRole
_ANSWERED = {int(role) for role in (_DISPLAY, _EDIT, _TIP, _ALIGN, _FOREGROUND, _BACKGROUND, _FONT, _ACCESSIBLE)}
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


class TableModel(QAbstractTableModel):
    typed = Signal(int, int, str)
    """A cell's row, column and new text."""
    reshaping = Signal()
    reshaped = Signal()
    """These two enclose a change to which rows or columns there are, or to their order."""

    def __init__(self, session: Session, selection: Selection, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._session, self._selection = session, selection
        self.table, self.data_rows = session.document.shown, len(session.document.table)
        """The rows after the first `data_rows` are future periods, which the document does not hold."""
        self._results: tuple[Result, ...] = RESULTS[:2]
        self._shape = [len(self.table), len(self.table.columns) + len(self._results)]
        self._cells: dict[tuple[int, int], list[tuple[str, str]]] = {}
        self._states: dict[int, list[str]] = {}
        self._parts: dict[int, str] = {}
        self._write: Callable[[float], str] = str
        self._write_feature: Callable[[float], str] = str
        self._large_target = False
        self._struck_out, self._bold, self._italic = QFont(), QFont(), QFont()
        self._italic.setItalic(True)
        self._struck_out.setStrikeOut(True)
        self._bold.setBold(True)
        self.restyle()
        self._follow_results()
        session.document.changed.connect(self._follow_table)
        session.outdated.connect(self._follow_table)
        session.analysed.connect(self._follow_results)
        session.hiding_changed.connect(self._follow_results)

    def restyle(self) -> None:
        theme = colours()
        self._foregrounds = {name: QColor(getattr(theme, name)) for name in ("muted", "error", "forecast")}
        self._backgrounds = {
            "typo": faint(theme.error, 0.18),
            "selected": faint(theme.selection, 0.12),
            "left_out": faint(theme.warning, 0.16),
            "forecast": faint(theme.forecast, 0.14),
            "held_out": faint(theme.held_out, 0.16),
            "derived": faint(theme.muted, 0.08),
        }

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._shape[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._shape[1]

    def column_at(self, index: int) -> Column | None:
        """None for a result."""
        return self.table.columns[index] if 0 <= index < len(self.table.columns) else None

    def copyable(self, index: int, rows: slice | None = None) -> Column:
        if (column := self.column_at(index)) is not None:
            return column.part(rows) if rows else column
        rows = rows or slice(None)
        result, analysis = self._results[index - len(self.table.columns)], self._session.snapshot.current
        if analysis is None or self._session.answer_hidden or not result.wanted(analysis):
            return Column(0, _(result.name), np.broadcast_to(np.nan, len(self.table))[rows])
        values = result.values(analysis)[rows]
        if result.as_outcome:
            return analysis.predicted_outcomes(values, self._session.document.project.threshold)
        if result.of_feature and analysis.sole_feature:
            return Column(0, _(result.name), values, kind=analysis.sole_feature.kind)
        return Column(0, _(result.name), values, kind=analysis.predicted_kind if result.like_target else "number")

    def part(self, index: int) -> str:
        """What the column is to the model: "target", "feature", "weights", "time", "result" or nothing."""
        column = self.column_at(index)
        return "result" if column is None else self._parts.get(column.id, "")

    @property
    def target_place(self) -> int | None:
        return next((k for k, column in enumerate(self.table.columns) if self._parts.get(column.id) == "target"), None)

    def is_grouped(self, index: int) -> bool:
        """Whether it has thousands separators: a target that is too large to be a year does, and so do the results."""
        return self._large_target and self.part(index) in ("target", "result")

    def is_lower_limit(self, index: int) -> bool:
        place = index - len(self.table.columns)
        return 0 <= place < len(self._results) and self._results[place].name.endswith("low")

    @property
    def first_forecast_row(self) -> int:
        """Only forecasts and samples have limits, and they may lie far below the rows in view."""
        analysis = self._session.snapshot.current
        firsts = [*analysis.forecasts.rows[:1], *analysis.samples[:1]] if analysis else []
        return int(firsts[0]) if firsts else self.data_rows

    def state(self, row: int) -> str:
        """What the row is to the model: "excluded", "filtered", "left_out", "forecast", "held_out", "future" or "".

        A future row that has a forecast, or a row that is solved for, is "forecast".
        """
        block = row // _BLOCK
        if block not in self._states:
            rows, analysis = self._rows_of(block), self._session.snapshot.current
            marks = {"excluded": self.table.excluded[rows]}
            if self.table.filter:  # An analysis has tried every row already.
                marks["filtered"] = ~(analysis.table.passing[rows] if analysis else self.table.part(rows).passing)
            future = np.arange(rows.start, min(rows.stop, len(self.table))) >= self.data_rows
            if analysis:
                solved = np.isin(rows.start + np.arange(len(future)), analysis.samples)
                left_out = analysis.design.left_out[rows] & ~future & ~solved
                marks |= {"left_out": left_out, "forecast": analysis.design.to_predict[rows] | solved}
            if self.table.set_aside is not None:
                marks["held_out"] = self.table.set_aside[rows]
            marks["future"] = future
            self._states[block] = np.select(list(marks.values()), list(marks), "").tolist()
        return self._states[block][row % _BLOCK] if row < len(self.table) else ""

    def is_selected(self, row: int) -> bool:
        rows = self._selection.rows
        place = rows.searchsorted(row)
        return bool(place < len(rows) and rows[place] == row)

    def is_blank(self, row: int) -> bool:
        return not any(column.text(row).strip() for column in self.table.columns if not column.formula)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if (column := self.column_at(index.column())) is None:
            return _READ_ONLY if index.isValid() else Qt.ItemFlag.NoItemFlags
        return _READ_ONLY if column.formula else _EDITABLE

    def shown(self, row: int, place: int) -> str:
        text = self._cell(row, place)[0]
        if self._session.answer_hidden and place >= len(self.table.columns):
            return "?"
        return f"⚠ {text}" if place == len(self.table.columns) and self._is_unreliable(row) else text

    def cell_styles(self, row: int, places: list[int]) -> list[CellStyle]:
        columns, state, cell_styles = self.table.columns, self.state(row), list[CellStyle]()
        excluded, selected = state in ("excluded", "filtered"), self.is_selected(row)
        for place in places:
            column, (text, mark) = columns[place] if place < len(columns) else None, self._cell(row, place)
            typo = mark == "unread"
            forecast = state == "forecast" and column is None
            text = self.shown(row, place) if column is None else text
            font = self._struck_out if excluded and column is not None else self._bold if forecast else None
            foreground = self._foregrounds.get(
                "muted" if excluded or mark == "missing" else "error" if typo else "forecast" if forecast else ""
            )
            plain = "selected" if selected else "derived" if column is None or column.formula else ""
            background = self._backgrounds.get("typo" if typo else state) or self._backgrounds.get(plain)
            if state == "held_out":
                font, background = self._italic, self._backgrounds["selected"] if selected else background
            if row >= self.data_rows and column is not None:
                font = self._italic
                foreground, background = self._foregrounds["forecast"], self._backgrounds["forecast"]
                if self._parts.get(column.id) == "feature" and not (text or column.formula):
                    background = None  # Shown as a cell to fill in.
            cell_styles.append((text, column is not None and column.kind == "text", font, foreground, background))
        return cell_styles

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in _ANSWERED:
            return None
        row, place = index.row(), index.column()
        if not (0 <= row < len(self.table) and place < len(self.table.columns) + len(self._results)):
            return None
        column, (text, mark) = self.column_at(place), self._cell(row, place)
        if role == _EDIT:
            return text
        if role not in (_TIP, _ACCESSIBLE):
            shown, at_left, font, foreground, background = self.cell_styles(row, [place])[0]
            side = LEFT if at_left else RIGHT
            by_role = {_DISPLAY: shown, _ALIGN: side, _FONT: font, _FOREGROUND: foreground, _BACKGROUND: background}
            return by_role[_Role(role)]
        about = text if len(text) > 9 else ""
        if column is not None and mark:
            about = tips.about_unread(column, row, text) if mark == "unread" else tips.about_missing(text)
        lines = [about, *self._about_row(row)]
        return tips.tooltip(lines) if role == _TIP else " ".join(lines).strip()

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if role not in (_EDIT, _DISPLAY) or self.flags(index) != _EDITABLE:
            return False
        text = "" if value is None else str(value)
        if text != self.data(index):
            self.typed.emit(index.row(), index.column(), text)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP) or section < 0:
            return None
        if orientation == Qt.Orientation.Vertical:
            if role == _DISPLAY:
                return str(section + 1) if section < self.data_rows else f"+{section + 1 - self.data_rows}"
            return tips.tooltip(self._about_row(section))
        if (column := self.column_at(section)) is not None:
            if role == _DISPLAY:
                return column.name
            return tips.tooltip([*tips.about_column(self.table, column, self.part(section)), *statistics(column)])
        results = self._results[section - len(self.table.columns) :]
        return _(results[0].name if role == _DISPLAY else results[0].meaning) if results else None

    def _about_row(self, row: int) -> list[str]:
        about = tips.about_row(self.state(row), row, self._session.snapshot.current)
        return [about, tips.about_future()] if row >= self.data_rows else [about]

    def _is_unreliable(self, row: int) -> bool:
        """Whether the row's forecast is an extrapolation, or impossible."""
        analysis = self._session.snapshot.current
        if self.state(row) != "forecast" or not analysis:
            return False
        if not analysis.design.to_predict[row]:
            beyond = analysis.solutions.extrapolated[analysis.samples.searchsorted(row)]
            return self._results[0].of_feature and bool(beyond)
        forecasts = analysis.forecasts
        place = forecasts.places_of(row)
        return bool(forecasts.extrapolated[place] or forecasts.unseen[place])

    def _rows_of(self, block: int) -> slice:
        return slice(block * _BLOCK, (block + 1) * _BLOCK)

    def _cell(self, row: int, place: int) -> tuple[str, str]:
        """A cell's text, and whether it is "unread" or stands for a "missing" value."""
        key = row // _BLOCK, place
        if key not in self._cells:
            if len(self._cells) > 500:
                self._cells, self._states = {}, {}
            cells = self.copyable(place, self._rows_of(key[0]))
            if place < len(self.table.columns) or cells.kind == "text":
                texts = cells.listed()
            elif cells.kind == "date":
                texts = replace(cells, values=cells.values.round()).listed()
            else:
                of_feature = self._results[place - len(self.table.columns)].of_feature
                write = self._write_feature if of_feature else self._write
                texts = [write(value) if value == value else "" for value in cells.values.tolist()]
            marks, valueless = [""] * len(texts), np.isnan(cells.values)
            if cells.kind != "text" and any(compress(texts, valueless.tolist())):
                marks = np.select([unreadable(cells), valueless & cells.filled], ["unread", "missing"], "").tolist()
            self._cells[key] = list(zip(texts, marks, strict=True))
        return self._cells[key][row % _BLOCK]

    def _follow_table(self) -> None:
        """Grow and shrink at the end: a reset would cost the view its cursor and its place."""
        old, new = self.table, self._session.document.shown
        ids = [[column.id for column in table.columns] for table in (old, new)]
        reshaped = old.row_ids is not new.row_ids or ids[0] != ids[1]
        if reshaped:
            self.reshaping.emit()
        same = {place for place, (a, b) in enumerate(zip(old.columns, new.columns, strict=False)) if a is b}
        self.table, self.data_rows, self._states = new, len(self._session.document.table), {}
        self._cells = {key: cells for key, cells in self._cells.items() if key[1] in same}
        if reshaped:
            self._resize(
                0, len(new), self.beginInsertRows, self.endInsertRows, self.beginRemoveRows, self.endRemoveRows
            )
            self._resize_columns()
            self.reshaped.emit()
        self._emit_changed()

    def _resize_columns(self) -> None:
        calls = self.beginInsertColumns, self.endInsertColumns, self.beginRemoveColumns, self.endRemoveColumns
        self._resize(1, len(self.table.columns) + len(self._results), *calls)

    def _resize(self, axis: int, count: int, *calls: Callable[..., None]) -> None:
        old = self._shape[axis]
        if count != old:
            begin, end = calls[:2] if count > old else calls[2:]
            begin(_ROOT, min(old, count), max(old, count) - 1)
            self._shape[axis] = count
            end()

    def _follow_results(self) -> None:
        """The target and the features stay marked between an edit and its results, so that they do not flicker."""
        analysis = self._session.snapshot.current
        spec = analysis.spec if analysis else self._session.document.project.model
        self._cells = {key: cells for key, cells in self._cells.items() if key[1] < len(self.table.columns)}
        self._states, self._parts = {}, {}
        if spec:
            parts = [
                (spec.weights, "weights"),
                *((f.column, "feature") for f in spec.features),
                (spec.target, "target"),
                (spec.time, "time"),
            ]
            self._parts = {column: part for column, part in parts if column is not None}
        if analysis:
            targets = analysis.design.observed[analysis.design.rows[:: len(self.table) // 1000 + 1]]
            self._write, self._large_target = rounding(suitable_decimals(targets)), np.abs(targets).max() >= 10_000
            if analysis.solved:
                self._write_feature = rounding(
                    suitable_decimals(analysis.design.inputs[0][analysis.design.rows[:1000]])
                )
            self._results = results_of(analysis)
            self._resize_columns()
        self._emit_changed()

    def _emit_changed(self) -> None:
        rows, columns = self._shape
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, columns - 1)
        if rows:
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, columns - 1))

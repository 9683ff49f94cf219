"""Copying and pasting blocks of cells."""

from __future__ import annotations

import atexit
from collections.abc import Callable
from dataclasses import replace
from uuid import uuid4

import numpy as np
from PySide6.QtCore import QByteArray, QLocale, QMimeData
from PySide6.QtGui import QGuiApplication

from engine.data.clipboard.copy import Area, joined, tab_separated
from engine.data.clipboard.match_names import is_another_table
from engine.data.clipboard.paste import Copied
from engine.data.column import Column
from engine.data.table import Table
from engine.problems import Problem
from engine.progress import checkpoint
from engine.project import cell_edits
from engine.project.edits import Edit
from engine.text.translation import _
from gui.table.editor import Editor
from gui.table.grid import Grid
from gui.table.results import PROBABILITY, RESULTS

_PIECE_BYTES, _HEAD_BYTES = 1_000_000, 8_000
_OURS = "application/x-planefit-copy"
_UTF8_TEXT = "text/plain;charset=utf-8"
"""On Wayland, a GTK program's text/plain is Latin-1 with escapes. Qt hands this over too, but does not list it."""
_EXCEL_XML = 'application/x-qt-windows-mime;value="XML Spreadsheet"'


class Clipboard:
    def __init__(self, grid: Grid, editor: Editor, open_as_table: Callable[[], object]) -> None:
        self._grid, self._editor, self._open_as_table = grid, editor, open_as_table
        self._token = QByteArray()
        self._copied: list[Column] = []
        """The cells behind the text on the clipboard, so that pasting them here keeps how they were typed."""
        if QGuiApplication.platformName() == "offscreen":
            # That platform frees what was copied only after Python has ended, which crashes the process.
            atexit.register(QGuiApplication.clipboard().clear)

    def copy(self, names: bool = False, then: Callable[[], object] = lambda: None) -> None:
        self._grid.commit_editing()
        if not (areas := self._grid.areas()):
            return
        columns = {index: self._grid.cells.copyable(index) for area in areas for index in area.columns}
        decimal_comma = QLocale.system().decimalPoint() == ","

        def write() -> tuple[list[Column], QByteArray]:
            area = joined(areas)
            cells = [columns[index].take(area.rows) for index in area.columns]
            text = _joined(list(tab_separated(cells, names, decimal_comma)))
            # Whole rows pasted back here must not bring their results along as new columns.
            return cells[:width] if len(cells) == whole else cells, text

        def offer(outcome: tuple[list[Column], QByteArray]) -> None:
            self._copied, self._token = [] if names else outcome[0], QByteArray(uuid4().bytes)
            content = QMimeData()
            content.setData("text/plain", outcome[1])
            content.setData(_OURS, self._token)
            QGuiApplication.clipboard().setMimeData(content)
            then()

        width, whole = len(self._grid.cells.table.columns), self._grid.cells.columnCount()
        self._editor.run(write, offer, sum(len(area.rows) * len(area.columns) for area in areas))

    def paste(self) -> None:
        self._grid.commit_editing()
        content, table = QGuiApplication.clipboard().mimeData(), self._grid.cells.table
        if content is None or not content.hasText():
            return
        corner = next(iter(self._grid.areas()), Area(np.array([0]), [0]))
        # Pasting onto the read-only result columns adds data columns before them.
        area = Area(corner.rows, [k for k in corner.columns if k < len(table.columns)] or [len(table.columns)])
        copied = self._copied if content.hasFormat(_OURS) and content.data(_OURS) == self._token else []
        forms = [] if copied else fetch(content)
        replaces = self._editor.document.is_untouched_sample and area.rows[0] == area.columns[0] == 0
        if forms and replaces and is_another_table(table, str(forms[0].left(_HEAD_BYTES).data(), "utf-8", "replace")):
            self._open_as_table()
            return
        project, results = self._editor.document.project, [_(result.name) for result in RESULTS]
        results += [_(PROBABILITY.name)] * (self._editor.document.spec.family == "logistic")
        notes: list[Problem] = []

        def make(table: Table) -> Edit:
            if copied:
                return cell_edits.paste(table, area, copied)
            edit, problems = cell_edits.paste_copied(replace(project, table=table), area, copied_from(forms), results)
            notes.extend(problems)
            return edit

        def report() -> None:
            self._grid.widths.widen()
            self._editor.message_raised.emit(" ".join(note.message for note in notes), False)

        cells = len(table) * len(table.columns) + sum(form.size() for form in forms) // 4 + sum(map(len, copied))
        self._editor.enter(_("Paste"), make, report, cells)


def fetch(content: QMimeData | None) -> list[QByteArray]:
    """The text, and the markup that may hold full values. Only the window's thread can ask for them."""
    if content is None:
        return [QByteArray()]
    if (text := content.data(_UTF8_TEXT)).isEmpty():
        text = content.data("text/plain")
    if content.hasFormat(_EXCEL_XML):
        return [text, QByteArray(), content.data(_EXCEL_XML)]
    return [text, content.data("text/html")] if content.hasHtml() else [text]


def copied_from(forms: list[QByteArray]) -> Copied:
    return Copied(*map(_bytes_of, forms))


def _joined(pieces: list[bytes]) -> QByteArray:
    """NumPy does the copying, as it releases the GIL."""
    text, start = QByteArray(), 0
    text.resize(sum(map(len, pieces)))
    content = np.frombuffer(text, np.uint8)  # type: ignore[call-overload]
    while pieces:
        checkpoint()
        piece = np.frombuffer(pieces.pop(0), np.uint8)
        content[start : start + len(piece)] = piece
        start += len(piece)
    return text


def _bytes_of(text: QByteArray) -> memoryview:
    """In pieces: a view of the whole would copy it in one call, and keep the window's thread waiting.

    NumPy does the copying, as it releases the GIL.
    """
    content = np.empty(text.size(), np.uint8)
    for start in range(0, text.size(), _PIECE_BYTES):
        checkpoint()
        content[start : start + _PIECE_BYTES] = np.frombuffer(text.mid(start, _PIECE_BYTES).data(), np.uint8)
    return content.data

"""A report laid out on A4 pages."""

from dataclasses import replace

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextCursor, QTextDocument, QTextTable

from engine.output.report import Report
from engine.progress import checkpoint
from engine.text.result_table import ResultTable, cell_text, printable


def as_pdf(report: Report) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(12, 14, 12, 14), QPageLayout.Unit.Millimeter)
    writer.setResolution(96)
    writer.setCreator("Planefit")
    document = as_document(report)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    return bytes(buffer.data().data())


def as_document(report: Report) -> QTextDocument:
    """Qt holds the GIL while it parses HTML, for 20 ms a thousand cells, so it parses only each table's first row."""
    result_tables: list[ResultTable] = []

    def first_row(result_table: ResultTable) -> ResultTable:
        result_tables.append(result_table)
        return replace(result_table, rows=result_table.rows[:1])

    document = QTextDocument(undoRedoEnabled=False)
    document.setHtml(replace(report, abridged=first_row).html())
    # childFrames would give the tables as plain frames.
    blocks = map(document.findBlockByNumber, range(document.blockCount()))
    tables = dict.fromkeys(filter(None, (QTextCursor(block).currentTable() for block in blocks)))
    for table, result_table in zip(tables, result_tables, strict=True):
        _append_rows(table, result_table)
    return document


def _append_rows(table: QTextTable, result_table: ResultTable) -> None:
    """Adds the other rows, in the formats of the first."""
    first = table.rows() - 1
    cells = [table.cellAt(first, column) for column in range(table.columns())]
    ends = [cell.lastCursorPosition() for cell in cells]
    formats = [(cell.format(), end.blockFormat(), end.charFormat()) for cell, end in zip(cells, ends, strict=True)]
    for row, values in enumerate(result_table.rows[1:], first + 1):
        checkpoint()
        table.appendRows(1)
        for column, (value, (cell_format, block_format, char_format)) in enumerate(zip(values, formats, strict=True)):
            cell = table.cellAt(row, column)
            cell.setFormat(cell_format)
            cursor = cell.firstCursorPosition()
            cursor.setBlockFormat(block_format)
            cursor.insertText(printable(cell_text(value)), char_format)

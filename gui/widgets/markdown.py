"""Markdown formatted for reading, in the theme's colours."""

from collections.abc import Iterator
from functools import cache

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextLength,
    QTextTable,
)

from gui.theme import colours
from resources import MANUAL

_MARGIN = 20


def blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def set_markdown(document: QTextDocument, markdown: str) -> None:
    features = QTextDocument.MarkdownFeature
    markdown = markdown.replace("```\n\n|", "```\n\n&nbsp;\n\n|")  # Qt spoils a table that directly follows code.
    document.setMarkdown(markdown, features.MarkdownDialectGitHub | features.MarkdownNoHTML)
    document.setDocumentMargin(_MARGIN)
    whole = QTextCursor(document)
    whole.beginEditBlock()
    for block in blocks(document):
        _format_block(block)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _format_table(frame)
    whole.endEditBlock()


def fit_pictures(document: QTextDocument, width: int) -> None:
    """They are scaled here, because the document would do it without smoothing."""
    ratio, room = QGuiApplication.primaryScreen().devicePixelRatio(), max(width - 2 * _MARGIN - 4, 100)
    for name in {each.toImageFormat().name() for each in document.allFormats() if each.isImageFormat()}:
        if not (image := _picture(name)).isNull():
            pixels = round(min(room, image.width()) * ratio)
            image = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
            document.markContentsDirty(0, document.characterCount())


@cache
def _picture(name: str) -> QImage:
    return QImage(str(MANUAL / name))


def _format_block(block: QTextBlock) -> None:
    cursor, shape = QTextCursor(block), block.blockFormat()
    if shape.headingLevel():
        shape.setTopMargin(22 if block.position() else 0)
        shape.setBottomMargin(8)
    elif shape.hasProperty(QTextFormat.Property.BlockCodeLanguage):
        shape.setBackground(QColor(colours().panel))
        shape.setNonBreakableLines(False)
    elif not cursor.currentTable():
        shape.setLineHeight(3, shape.LineHeightTypes.LineDistanceHeight.value)
        shape.setBottomMargin(4 if block.textList() else 8)
    cursor.setBlockFormat(shape)


def _format_table(table: QTextTable) -> None:
    shape, theme = table.format(), colours()
    shape.setBorder(1)
    shape.setBorderCollapse(True)
    shape.setBorderStyle(shape.BorderStyle.BorderStyle_Solid)
    shape.setBorderBrush(QColor(theme.grid))
    shape.setCellSpacing(0)
    shape.setCellPadding(5)
    shape.setTopMargin(6)
    shape.setBottomMargin(12)
    shape.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99.5))  # At 100, rounding can add a scroll bar.
    table.setFormat(shape)
    for column in range(table.columns()):
        cell = table.cellAt(0, column)
        heading = cell.format()
        heading.setBackground(QColor(theme.panel))
        cell.setFormat(heading)

"""Sharing a report's strips out among pages, and painting those."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPageSize, QPainter, QPdfWriter

from engine.output.report.blocks import Block, Bullets, Headline, Picture, Text
from engine.output.report.contents import Report
from engine.progress import checkpoint
from engine.text.result_table import ResultTable, printable
from gui.export.pdf.strips import TEXT_WIDTH, Box, Strip, Typesetter, Words, kept_with_next
from gui.export.pdf.tables import table_strips
from gui.theme import faint

Page = list[Strip]

TEXT_HEIGHT = 7400
_LEFT, _TOP = 495, 440
_SUMMARY_SCALES = (1.0, 0.96, 0.92, 0.88, 0.84, 0.8)
_FULL_ENOUGH = 0.4 * TEXT_HEIGHT


def as_pdf(report: Report) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(720)
    writer.setCreator("Planefit")
    writer.setTitle(report.title)
    pages = pages_of(report)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.translate(_LEFT, _TOP)
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            top = -page[0].gap
            for strip in page:
                _paint(painter, strip, top + strip.gap)
                top += strip.gap + strip.height
            _paint(painter, _footer(report.title, f"{number} / {len(pages)}"), TEXT_HEIGHT + 160)
    return bytes(buffer.data().data())


def pages_of(report: Report) -> list[Page]:
    """The summary is set smaller if it then fits on page one. Later pages end early if that fills out the last."""
    blocks = list(report.summary())
    for scale in _SUMMARY_SCALES:
        if height_of(summary := _strips(blocks, Typesetter(scale))) <= TEXT_HEIGHT:
            break
    runs = list(_runs([*summary, *_strips(report.details(), Typesetter())]))
    choices = (_filled(runs, TEXT_HEIGHT * percent / 100) for percent in range(100, 64, -2))
    return max(choices, key=lambda pages: (min(_FULL_ENOUGH, *map(height_of, pages)), -len(pages)))


def height_of(strips: Sequence[Strip]) -> float:
    """At the top of a page."""
    return sum(strip.gap + strip.height for strip in strips) - strips[0].gap


def _strips(blocks: Iterable[Block], setter: Typesetter) -> list[Strip]:
    strips: list[Strip] = []
    for block in blocks:
        if isinstance(block, Picture) or (isinstance(block, Text) and block.style == "quiet"):
            strips[-1:] = kept_with_next(strips[-1:])  # It belongs to what is above it.
        match block:
            case Text():
                strips += setter.text(block)
            case Bullets():
                strips += setter.bullets(block)
            case Headline():
                strips += setter.headline(block)
            case Picture():
                strips += setter.picture(block)
            case ResultTable():
                strips += table_strips(block, setter)
    return strips


def _runs(strips: list[Strip]) -> Iterator[list[Strip]]:
    """The strips that stay on one page. A run that would fill most of a page is cut."""
    run: list[Strip] = []
    for strip in strips:
        if run and (not run[-1].keeps_next or height_of([*run, strip]) > 0.7 * TEXT_HEIGHT):
            yield run
            run = []
        run.append(strip)
    yield run


def _filled(runs: list[list[Strip]], later_height: float) -> list[Page]:
    pages, room = [[*runs[0]]], TEXT_HEIGHT - height_of(runs[0])
    for run in runs[1:]:
        room -= run[0].gap + height_of(run)
        if room < 0 and (lowered := _lowered(run, -room)):
            pages[-1] += lowered
            room = 0
            continue
        if room < 0:
            pages.append([*run[0].continuation])
            room = later_height - height_of([*pages[-1], *run])
        pages[-1] += run
    return pages


def _lowered(run: list[Strip], by: float) -> list[Strip] | None:
    for index, strip in enumerate(run):
        if lowered := strip.lowered(by):
            return [*run[:index], lowered, *run[index + 1 :]]
    return None


def _footer(title: str, number: str) -> Strip:
    face = Typesetter().faces["quiet"]
    title = QFontMetricsF(face.font).elidedText(printable(title), Qt.TextElideMode.ElideMiddle, 0.85 * TEXT_WIDTH)
    return Strip(face.line, [Words(0, 0, title, face), Words(TEXT_WIDTH - face.width(number), 0, number, face)])


def _paint(painter: QPainter, strip: Strip, top: float) -> None:
    checkpoint()
    for mark in strip.marks:
        match mark:
            case Words(x, y, text, face):
                painter.setFont(face.font)
                painter.setPen(QColor(face.colour))
                painter.drawText(QPointF(x, top + y + 0.75 * face.line), text)
            case Box(x, y, width, height, Picture() as picture):
                painter.drawImage(QRectF(x, top + y, width, height), QImage.fromData(picture.png))
            case Box(x, y, width, height, str(colour), opacity):
                painter.fillRect(QRectF(x, top + y, width, height), faint(colour, opacity))

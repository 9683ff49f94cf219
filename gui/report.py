"""The report's pictures, and the report as an HTML or PDF file."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPdfWriter, QTextDocument

from engine.atomic import replacing
from engine.clouds import Cloud
from engine.comparison import Comparison
from engine.language import _
from engine.opening import Source
from engine.takeaway.report import WIDTH, Picture, Report
from gui.images import png
from gui.studio import Studio

_SHARPNESS = 2


def compose(
    studio: Studio, name: str, source: Source | None, clouds: list[Cloud], comparison: Comparison | None
) -> Report:
    """In the window's thread."""
    run = studio.playback.run
    cost = studio.cost(QSize(WIDTH, 240), _SHARPNESS) if run else None
    studio.show_exact()
    scene = studio.scene(QSize(WIDTH, 440) * _SHARPNESS)
    return Report(
        source.path.name if source else name,
        studio.analysis,
        source.notes if source else (),
        run,
        scene=None if scene is None else _picture(scene, _("The rows and the fitted model.")),
        cost=None if cost is None else _picture(cost, _("The cost at each step of descent.")),
        residuals=_picture(studio.residuals(clouds, WIDTH, _SHARPNESS), ""),
        comparison=comparison,
    )


def write_report(report: Report, path: Path) -> None:
    """In any thread."""
    html = report.html()
    content = _pdf(html) if path.suffix.lower() == ".pdf" else html.encode()
    with replacing(path) as file:
        file.write(content)


def _picture(image: QImage, caption: str) -> Picture:
    return Picture(png(image), WIDTH, round(image.height() * WIDTH / image.width()), caption)


def _pdf(html: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(12, 14, 12, 14), QPageLayout.Unit.Millimeter)
    writer.setResolution(96)
    writer.setCreator("Planefit")
    document = QTextDocument()
    document.setHtml(html)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    return bytes(buffer.data().data())

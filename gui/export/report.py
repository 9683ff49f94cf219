"""The report's pictures, and the report as an HTML or PDF file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import Comparison
from engine.analysis.diagnostic_points import Scatter
from engine.atomic_write import replacing
from engine.descent.run import Run
from engine.output.report import WIDTH, Picture, Report
from engine.project.second_file import SecondFile
from engine.project.source import Source
from engine.text.translation import _
from gui.export.offscreen_views import OffscreenViews
from gui.export.pdf import as_pdf
from gui.widgets.png import png

_PIXEL_RATIO = 2


@dataclass(frozen=True)
class Drawn:
    """The pictures, which only the GUI thread can draw. The rest of a report is made in any thread."""

    analysis: Analysis
    run: Run | None
    cost: QImage | None
    scene: QImage | None
    residuals: QImage


def draw_report(views: OffscreenViews, scatters: list[Scatter]) -> Drawn:
    run = views.timeline.run
    cost = views.cost(QSize(WIDTH, 240), _PIXEL_RATIO) if run else None
    views.process_events(0.2)
    views.show_exact()
    scene = views.scene(QSize(WIDTH, 440) * _PIXEL_RATIO)
    views.process_events(0.6)
    return Drawn(views.analysis, run, cost, scene, views.residuals(scatters, WIDTH, _PIXEL_RATIO))


def write_report(
    drawn: Drawn,
    name: str,
    source: Source | None,
    comparison: Comparison | None,
    path: Path,
    with_path: bool = False,
    second: SecondFile | None = None,
) -> None:
    report = Report(
        source.path.name if source and source.path else name,
        drawn.analysis,
        source.notes if source else (),
        drawn.run,
        scene=None if drawn.scene is None else _picture(drawn.scene, _("The rows and the fitted model.")),
        cost=None if drawn.cost is None else _picture(drawn.cost, _("The cost at each step of descent.")),
        residuals=_picture(drawn.residuals, ""),
        comparison=comparison,
        with_path=with_path,
        second=second,
    )
    content = as_pdf(report) if path.suffix.lower() == ".pdf" else report.html().encode()
    with replacing(path) as file:
        file.write(content)


def _picture(image: QImage, caption: str) -> Picture:
    return Picture(png(image), WIDTH, round(image.height() * WIDTH / image.width()), caption)

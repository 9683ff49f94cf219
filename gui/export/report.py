"""The report's pictures, and the report as an HTML or PDF file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from engine.analysis.diagnostic_points import ProbabilityPoints, Scatter, residual_scatters
from engine.atomic_write import replacing
from engine.descent.run import Run
from engine.output.explanation import EffectBars, effect_bars
from engine.output.over_time.components import Component, components
from engine.output.report.blocks import WIDTH, Picture
from engine.output.report.contents import MOST_BARS, Pictures, Report
from engine.output.report.over_time import ForecastReport
from engine.output.results import Results
from engine.project.reshape_edits import rearranging_notes
from engine.project.source import Source
from engine.text.translation import _
from gui.export.offscreen_views import OffscreenViews
from gui.export.pdf.pages import as_pdf
from gui.widgets.png import png

_PIXEL_RATIO = 2
_RESIDUALS_WIDTH = 800
"""Shrunk to the page, the plots' labels are as large as its small print."""


@dataclass(frozen=True)
class Plotted:
    """What the pictures show, which a job can work out."""

    bars: EffectBars
    scatters: list[Scatter]
    probabilities: ProbabilityPoints | None
    threshold: float
    residuals_caption: str
    components: list[Component]

    @classmethod
    def of(cls, results: Results) -> Plotted:
        analysis, caption = results.analysis, _("A residual is a row's actual value less its fitted value.")
        if analysis.spec.log_target:
            caption = _("A residual here is the logarithm of a row's actual value less that of its fitted value.")
        bars, probabilities = effect_bars(analysis, MOST_BARS), ProbabilityPoints.of(analysis)
        return cls(bars, residual_scatters(analysis), probabilities, results.threshold, caption, components(analysis))


@dataclass(frozen=True)
class Drawn:
    """The pictures, which only the GUI thread can draw. The rest of a report is made in any thread."""

    run: Run | None
    images: dict[str, tuple[QImage | None, str]]
    """With their captions, by their names in `Pictures`."""


def draw_report(views: OffscreenViews, plotted: Plotted, with_descent: bool) -> Drawn:
    run = views.timeline.run if with_descent else None
    cost = views.cost(QSize(WIDTH, 240), _PIXEL_RATIO) if run else None
    effects = views.effects(plotted.bars, WIDTH, _PIXEL_RATIO) if plotted.bars.bars else None
    views.process_events(0.2)
    height, caption = 340 if views.analysis.sole_feature else 400, _("The rows and the fitted model.")
    if views.analysis.series:
        height, caption = 270, _("The history and the forecast. The band lies between the forecast's limits.")
    scene = views.exact_scene(QSize(WIDTH, height) * _PIXEL_RATIO)
    parts = views.components(plotted.components, _RESIDUALS_WIDTH, _PIXEL_RATIO) if plotted.components else None
    views.process_events(0.6)
    residuals = views.residuals(plotted.scatters, _RESIDUALS_WIDTH, _PIXEL_RATIO) if plotted.scatters else None
    points = plotted.probabilities
    probabilities = views.probabilities(points, plotted.threshold, _RESIDUALS_WIDTH, _PIXEL_RATIO) if points else None
    images = {
        "cost": (cost, _("The cost at each step of descent.")),
        "effects": (effects, plotted.bars.caption),
        "scene": (scene, caption),
        "components": (parts, _("The growth and the seasons, as the forecast uses them.")),
        "residuals": (residuals, plotted.residuals_caption),
        "probabilities": (
            probabilities,
            _("How well the probabilities tell the two outcomes apart, and how true they are."),
        ),
    }
    return Drawn(run, images)


def write_report(results: Results, drawn: Drawn, name: str, source: Source | None, path: Path) -> None:
    name = source.path.name if source and source.path else name
    notes = [*(source.notes if source else ()), *rearranging_notes(results.analysis.table)]
    pictures = {key: _picture(image, caption) for key, (image, caption) in drawn.images.items() if image is not None}
    kind = ForecastReport if results.analysis.series else Report
    report = kind(name, results, list(dict.fromkeys(notes)), Pictures(**pictures), drawn.run)
    content = as_pdf(report) if path.suffix.lower() == ".pdf" else report.html().encode()
    with replacing(path) as file:
        file.write(content)


def _picture(image: QImage, caption: str) -> Picture:
    return Picture(png(image), WIDTH, round(image.height() * WIDTH / image.width()), caption)

"""The commands that draw without showing a window to anyone: --screenshot and report."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop

from engine.analysis.coach import verdict
from engine.analysis.diagnostic_points import residual_scatters
from engine.descent.timeline import FULL_SPEED, Timeline
from engine.from_options import opened_with, requested_history, requested_outcome
from engine.problems import Refusal
from gui.app import create_window, dispose, start_application
from gui.export.offscreen_views import offscreen_views
from gui.export.report import draw_report, write_report
from gui.widgets.png import save_image


def save_screenshot(path: Path | None, picture: Path) -> None:
    application = start_application()
    window = create_window(path)
    try:
        window.opening.lane.wait()
        if failure := window.opening.failure:
            raise Refusal(failure.code, failure.message)
        window.document.origin.check_export(picture)
        window.session.lane.wait()
        window.playback.set_speed(FULL_SPEED)
        window.recovery_bar.hide()
        window.resize(1366, 768)
        window.show()
        while window.is_busy:
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        window.scene.settle()
        for _level in range(3):  # Layouts settle one level at a time.
            application.processEvents()
        save_image(window.grab().toImage(), picture)
    finally:
        dispose(window)


def save_report(options: dict[str, Any]) -> None:
    """A descent that diverged is reported, and then refused."""
    opened = opened_with(options)
    outcome = requested_outcome(opened, options | {"method": "exact"})
    opened.check_export(options["output"], outcome.second)
    analysis, history = outcome.analysis, requested_history(opened, outcome.analysis, options)
    _application = start_application()
    try:
        with offscreen_views(analysis, Timeline((history,)), opened.view) as views:
            drawn = draw_report(views, residual_scatters(analysis))
    finally:
        dispose()
    write_report(
        drawn,
        options["file"].name,
        opened.source,
        outcome.comparison,
        options["output"],
        outcome.with_path,
        outcome.second,
    )
    if history.run.status == "diverged":
        raise Refusal("diverged", verdict(history.run).message)

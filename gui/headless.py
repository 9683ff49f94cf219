"""The commands that draw without showing a window to anyone: --screenshot and report."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop

from engine.analysis.coach import verdict
from engine.descent.timeline import FULL_SPEED, Timeline
from engine.from_options import opened_with, requested_history, requested_outcome
from engine.problems import Refusal
from gui.app import create_window, dispose, start_application
from gui.export.offscreen_views import offscreen_views
from gui.export.report import Plotted, draw_report, write_report
from gui.widgets.png import save_image


def save_screenshot(path: Path | None, picture: Path) -> None:
    application = start_application()
    window = create_window(path)
    window.suggestions.set_automatic(False)  # Whether it had finished would be a matter of chance.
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
    analysis, with_descent = outcome.analysis, options.get("method", "exact") != "exact"
    timeline = Timeline((requested_history(opened, analysis, options),) if with_descent else ())
    _application = start_application()
    try:
        with offscreen_views(
            analysis, timeline, opened.view, threshold=outcome.threshold, generator=outcome.generator
        ) as views:
            drawn = draw_report(views, Plotted.of(outcome), with_descent)
    finally:
        dispose()
    write_report(outcome, drawn, options["file"].name, opened.source, options["output"])
    if drawn.run and drawn.run.status == "diverged":
        raise Refusal("diverged", verdict(drawn.run).message)

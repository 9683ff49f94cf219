"""Draws the pictures in docs/images from the real window: .venv/bin/python scripts/pictures.py"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSize, QTimer

from engine.descent import races
from engine.descent.timeline import FULL_SPEED
from engine.lessons.lesson import built_in_lessons
from gui import preferences
from gui.app import create_window, dispose, start_application
from gui.display import provide_display
from gui.export.gif import frames, write_gif
from gui.export.offscreen_views import offscreen_views

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"


def draw(language: str) -> None:
    preferences.apply_language(language)
    window = create_window()
    window.suggestions.set_automatic(False)
    window.playback.set_speed(FULL_SPEED)
    window.resize(QSize(1366, 740))
    window.show()

    def settle() -> None:
        loop = QEventLoop()  # QTest.qWait would keep the interpreter from the window's jobs.
        pulse = QTimer(interval=400)
        pulse.timeout.connect(lambda: window.is_busy or loop.quit())
        pulse.start()
        loop.exec()
        pulse.stop()

    def shoot(name: str) -> None:
        settle()
        window.grab().save(str(IMAGES / f"{name}.png"))

    shoot(f"window_{language}")
    if language == "en":
        with offscreen_views(window.session.snapshot.current, window.playback.timeline, {}) as views:
            write_gif(frames(views), IMAGES / "descent.gif")
        window.welcome.hide()
        window.views.open("race")
        window.playback.race(races.optimisers(window.playback.timeline.run.setup))
        shoot("race")
        window.open_lesson(built_in_lessons()[5])
        settle()
        window.views.open("diagnostics")
        shoot("lesson")
        window.opening.open_sample("made_up_house_prices.csv")
        settle()
        window.views.open("landscape")
        shoot("landscape")
        window.views.open("inference")
        shoot("explain")
        window.views.open("what_if")
        shoot("what_if")
    dispose(window)


if __name__ == "__main__":
    provide_display()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}

        IMAGES.mkdir(exist_ok=True)
        application = start_application()
        for each in ("en", "ja"):
            draw(each)

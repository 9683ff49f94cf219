"""Draws the pictures in docs/images from the real window: PYTHONPATH=. .venv/bin/python scripts/pictures.py"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QSize, QTimer

from engine.descent import races
from engine.descent.timeline import FULL_SPEED
from engine.lessons.lesson import built_in_lessons
from gui import preferences
from gui.app import create_window, dispose, start_application
from gui.display import provide_display
from gui.export.gif import frames, write_gif
from gui.export.offscreen_views import offscreen_views
from gui.window.main_window import MainWindow
from resources import SAMPLES

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
JAPANESE = {
    "area": "面積",
    "age": "築年数",
    "district": "地区",
    "walk": "駅徒歩",
    "rooms": "部屋数",
    "floor": "階",
    "facing": "向き",
    "balcony": "バルコニー",
    "price": "価格",
    "date": "年月",
    "sales": "売上",
}


def made_up_flats(rows: int = 400) -> pl.DataFrame:
    """The price bends with area and age, and depends on a column of text. Some columns do not matter."""
    random = np.random.default_rng(1)
    area, age = random.lognormal(4.1, 0.3, rows).round(1), random.integers(0, 45, rows)
    district, walk = random.integers(0, 4, rows), random.integers(1, 25, rows)
    level = np.array([0.0, 0.35, -0.25, 0.15])[district] + 0.6 * np.exp(-age / 12) - 0.012 * walk
    return pl.DataFrame(
        {
            "area": area,
            "age": age,
            "district": np.array(list("ABCD"))[district],
            "walk": walk,
            "rooms": (area / 22 + random.normal(0, 0.5, rows)).round().clip(1).astype(int),
            "floor": random.integers(1, 12, rows),
            "facing": random.choice(list("NESW"), rows),
            "balcony": random.integers(3, 15, rows),
            "price": (55 * area * np.exp(level + random.normal(0, 0.06, rows))).round(-1).astype(int),
        }
    )


def settle(window: MainWindow) -> None:
    loop = QEventLoop()  # QTest.qWait would keep the interpreter from the window's jobs.
    pulse = QTimer(interval=600)
    pulse.timeout.connect(lambda: window.is_busy or loop.quit())
    pulse.start()
    loop.exec()
    pulse.stop()


def save(window: MainWindow, name: str) -> None:
    """In 256 colours, which takes a third of the space."""
    picture = ImageQt.fromqpixmap(window.grab()).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(IMAGES / f"{name}.png", optimize=True)


def open_table(window: MainWindow, table: pl.DataFrame, path: Path, language: str) -> None:
    table.rename(JAPANESE if language == "ja" else {}, strict=False).write_csv(path)
    window.opening.open(path)
    settle(window)
    window.bar.hide()


def in_both_languages(window: MainWindow, folder: Path, language: str) -> Iterator[str]:
    """Sets the window up for each picture in turn, and yields its name."""
    yield f"window_{language}"
    sales = pl.read_csv(SAMPLES / "made_up_shop.csv").drop("advertising").drop_nulls()
    open_table(window, sales, folder / "shop.csv", language)
    yield f"forecast_{language}"
    open_table(window, made_up_flats(), folder / "flats.csv", language)
    window.suggestions.ask()
    window.views.open("suggested")
    yield f"suggested_{language}"


def in_english(window: MainWindow) -> Iterator[str]:
    def open_sample(name: str) -> None:
        window.opening.open_sample(name)
        settle(window)

    open_sample("made_up_house_prices.csv")
    for page, name in {"landscape": "landscape", "inference": "explain", "what_if": "what_if"}.items():
        window.views.open(page)
        yield name
    open_sample("made_up_exam_passes.csv")
    window.views.open("diagnostics")
    yield "yes_or_no"
    open_sample("blog_traffic.csv")
    with offscreen_views(window.session.snapshot.current, window.playback.timeline, {}) as views:
        images = frames(False, views)
    images = [*images[:10], *images[10:-1:6], images[-1]]  # The later steps look alike.
    write_gif(images, IMAGES / "descent.gif", [700, *[350] * (len(images) - 2)])
    window.views.open("race")
    window.playback.race(races.optimisers(window.playback.timeline.run.setup))
    yield "race"
    window.open_lesson(built_in_lessons()[5])
    settle(window)
    window.views.open("diagnostics")
    yield "lesson"


def draw(language: str, folder: Path) -> None:
    preferences.apply_language(language)
    window = create_window()
    window.suggestions.set_automatic(False)
    window.playback.set_speed(FULL_SPEED)
    window.resize(QSize(1366, 740))
    window.show()
    for names in (in_both_languages(window, folder, language), in_english(window) if language == "en" else ()):
        for name in names:
            settle(window)
            save(window, name)
    dispose(window)


if __name__ == "__main__":
    provide_display()
    with tempfile.TemporaryDirectory() as temporary:
        os.environ |= {"XDG_CONFIG_HOME": temporary, "XDG_DATA_HOME": temporary}
        application = start_application()
        for each in ("en", "ja"):
            draw(each, Path(temporary))

import base64
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QProgressDialog

import main
from gui.theme import DARK, LIGHT, colours


def pictures_in(html):
    return [QImage.fromData(base64.b64decode(code)) for code in re.findall('src="data:image/png;base64,(.*?)"', html)]


@pytest.fixture
def shops(tmp_path):
    rows = "".join(f"{k},{k * k % 7},{3 * k + k % 3}\n" for k in range(12))
    (path := tmp_path / "shops.csv").write_text(f"Shops,,\n<script>x,staff,sales\n{rows},1,9\n5,2,\n")
    return path


@pytest.fixture
def dark(user):
    user.trigger("theme_dark")
    yield user
    user.trigger("theme_system")


def test_a_report_is_self_contained_and_keeps_names_as_text(start, shops, dialogs, tmp_path):
    user = start(shops)
    dialogs.path = tmp_path / "work"
    user.trigger("save")
    user.wait()
    user.open(tmp_path / "work.planefit")
    dialogs.path = tmp_path / "a.html"
    user.trigger("export_report")
    user.wait()
    html = dialogs.path.read_text("utf-8")
    assert "<script" not in html
    assert not re.search('(src|href)="(?!data:)', html)
    assert str(tmp_path) not in html
    for words in (
        "shops.csv",
        "&lt;script&gt;x",
        "Skipped 1 title row",
        "left out (row 13)",
        "Forecasts",
        "Durbin",
    ):
        assert words in html
    assert [picture.width() for picture in pictures_in(html)] == [1360, 1360, 1600]


def test_a_report_is_light_in_a_dark_window(dark, dialogs, tmp_path):
    assert colours() is DARK
    dialogs.path = tmp_path / "a.html"
    dark.trigger("export_report")
    dark.wait()
    assert {picture.pixelColor(2, 2).name() for picture in pictures_in(dialogs.path.read_text("utf-8"))} == {
        LIGHT.background
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux runs without a display")
@pytest.mark.parametrize(("name", "environment"), [("a.pdf", {}), ("a.html", {"PATH": ""})])
def test_the_command_writes_a_report_without_a_display_and_even_without_opengl(shops, tmp_path, name, environment):
    command = [sys.executable, main.__file__, "report", shops, "--degree", "2", "--output", tmp_path / name]
    subprocess.run(command, env=os.environ | {"DISPLAY": ""} | environment, check=True)
    content = (tmp_path / name).read_bytes()
    if name == "a.pdf":
        assert (content[:4], content.count(b"/Subtype /Image")) == (b"%PDF", 3)
    else:
        assert b"OpenGL is not available" in content
        assert len(pictures_in(content.decode())) == 2


def test_an_animation_shows_the_plane_moving(user, dialogs, tmp_path, qtbot):
    user.window.document.change_descent(steps=5)
    user.wait()
    dialogs.path = tmp_path / "a.gif"
    user.trigger("export_animation")
    qtbot.waitUntil(dialogs.path.exists, timeout=30_000)
    with Image.open(dialogs.path) as film:
        first = np.asarray(film.convert("L"), float)
        film.seek(5)
        assert film.n_frames == 6
        assert (np.abs(np.asarray(film.convert("L")) - first)[40:440] > 10).mean() > 0.05


def test_a_cancelled_animation_writes_nothing(user, dialogs, tmp_path, qtbot):
    dialogs.path = tmp_path / "a.gif"
    QTimer.singleShot(0, lambda: user.window.findChild(QProgressDialog).cancel())
    user.trigger("export_animation")
    qtbot.waitUntil(lambda: user.window.findChild(QProgressDialog) is None)
    user.wait()
    assert not dialogs.path.exists()


def test_tables_and_the_formula_reach_the_clipboard(user, qtbot):
    view = user.window.model.coefficients
    view.setFocus()
    qtbot.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert "\t0.66562019096" in QApplication.clipboard().text()
    assert "<td" in QApplication.clipboard().mimeData().html()
    user.trigger("copy_formula")
    assert re.fullmatch(
        r"=7\.68264288174\d+\+0\.66562019096\d+\*A2\+0\.33999686907\d+\*B2", QApplication.clipboard().text()
    )

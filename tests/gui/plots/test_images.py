from xml.etree import ElementTree

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtGui import QAction, QColor, QImage, QPainter, QPalette
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QMessageBox, QVBoxLayout, QWidget

from gui.plots.canvas import Canvas
from gui.plots.items import Curve
from gui.scene.gl import shaders
from gui.scene.gl.items import Surface
from gui.theme import DARK, LIGHT, colours, palette_of
from gui.widgets.image_actions import SizeDialog, image_actions
from gui.widgets.widget_image import widget_image, widget_svg


def has(image, colour):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 2::-1].astype(int)
    return np.abs(pixels - QColor(colour).getRgb()[:3]).max(axis=-1) < 40


def drawn(svg, width, height):
    image = QImage(width, height, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(svg).render(painter)
    return image


@pytest.mark.parametrize("times", [1, 2, 4])
def test_a_curve_keeps_its_weight_as_the_pixels_grow_denser(qtbot, times):
    qtbot.addWidget(plot := Canvas(""))
    plot.resize(300, 200)
    plot.add(Curve([0, 1], [0.4, 0.4], pen=pg.mkPen("#ff0000", width=3)))
    plot.show_range(0, 1, 0, 1)
    plot.show()
    size = 300 * times, 200 * times
    for image in (widget_image(plot, *size), drawn(widget_svg(plot, 300, 200), *size)):
        assert has(image, "#ff0000")[:, 150 * times].sum() == pytest.approx(3 * times, abs=1)


class Square(QWidget):
    def paintEvent(self, event):
        with QPainter(self) as painter:
            painter.fillRect(self.width() - 20, self.height() - 20, 20, 20, colours().data)


def test_a_widget_in_a_dark_window_is_saved_light_in_any_shape(qtbot, dialogs, tmp_path, monkeypatch, request):
    before = QPalette(QApplication.palette())
    request.addfinalizer(lambda: QApplication.setPalette(before))
    QApplication.setPalette(palette_of(DARK))
    qtbot.addWidget(window := QWidget())
    QVBoxLayout(window).addWidget(square := Square())
    square.setFixedHeight(100)
    window.resize(220, 120)
    window.show()
    place = square.geometry()

    def answer(dialog):
        dialog.keep_shape.click()
        dialog.across.setValue(400)
        dialog.down.setValue(900)
        return True

    monkeypatch.setattr(SizeDialog, "exec", answer)
    for suffix in ("png", "svg"):
        dialogs.path = path = tmp_path / f"square.{suffix}"
        image_actions(square)[0].trigger()
        image = QImage(str(path)) if suffix == "png" else drawn(path.read_bytes(), 400, 900)
        assert image.size().toTuple() == (400, 900)
        assert has(image, LIGHT.background)[:850].all() and has(image, LIGHT.data)[-30:, -30:].all()
    assert (square.geometry(), square.maximumHeight()) == (place, 100)
    assert square.palette().base().color() == QColor(DARK.background)


def test_a_picture_of_a_race_names_its_entrants_and_has_no_hover_ring(user):
    user.window.views.open("race")
    user.press_button("Scalings")
    user.wait()
    plot = user.window.findChild(Canvas, "cost_plot")
    words = " ".join("".join(ElementTree.fromstring(widget_svg(plot, 900, 500)).itertext()).split())
    assert all(history.label in words for history in user.window.playback.timeline.histories)
    plain = widget_image(plot, 900, 500)
    plot.pointed.emit(5.0)
    assert widget_image(plot, 900, 500) == plain


@pytest.mark.qt_log_ignore("QOpenGLShader::link")
def test_after_a_shader_failure_the_image_commands_give_that_reason(user, monkeypatch):
    said = []
    monkeypatch.setattr(Surface, "source", (shaders.SURFACE[0], "void absent(); void main() { absent(); }"))
    monkeypatch.setattr(SizeDialog, "exec", lambda dialog: True)
    monkeypatch.setattr(QMessageBox, "warning", lambda parent, title, text: said.append(text))
    user.window.scene.findChild(QAction, "copy_image").trigger()
    assert "cannot build the shaders" in said[0]

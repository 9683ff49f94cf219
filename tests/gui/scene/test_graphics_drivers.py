"""The 3D views in a core profile, with a shader that does not link, and after the context is lost."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QImage, QOpenGLContext

from gui.scene.gl import shaders
from gui.scene.gl.items import Surface
from gui.scene.gl.viewport import Viewport, renderer

DRAW_BOTH_VIEWS = """
import sys, time
from gui import app
from gui.scene.gl.viewport import renderer
application, window = app.start_application("en"), app.create_window()
window.playback.set_coefficients(window.session.snapshot.current.fit.coefficients * 0.8)
window.show()
page = window.views.open("landscape")
page.views.button(1).click()
while window.has_work or not (page.bowl and page.bowl.surface):
    application.processEvents()
    time.sleep(0.005)
window.scene.image(640, 420).save(sys.argv[1] + "/scene.png")
page.bowl.resize(500, 500)
page.bowl.frame().save(sys.argv[1] + "/bowl.png")
print(renderer().context.native.format().profile().name, renderer().context.native.functions().glGetError())
app.dispose(window)
"""


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def test_a_core_profile_draws_what_opengl_2_1_does(tmp_path, pytestconfig):
    def draw(version):
        (folder := tmp_path / version).mkdir()
        settings = {"MESA_GL_VERSION_OVERRIDE": version, "XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
        command = [sys.executable, "-c", DRAW_BOTH_VIEWS, folder]
        said = subprocess.check_output(command, env=os.environ | settings, cwd=pytestconfig.rootpath, timeout=60)
        return said.split(), [pixels(QImage(str(folder / f"{name}.png"))) for name in ("scene", "bowl")]

    (profile, error), core = draw("4.1FC")
    if profile != b"CoreProfile":
        pytest.skip("Only Mesa can be told to give a core profile.")
    assert error == b"0"
    for new, old in zip(core, draw("2.1")[1], strict=True):
        assert (np.ptp(old, axis=-1) > 100).sum() > 500
        assert (np.abs(new - old).max(axis=-1) > 70).sum() < 100


@pytest.fixture
def view(user):
    user.window.scene.settle()
    return user.window.findChild(Viewport, "scene")


@pytest.mark.qt_log_ignore("QOpenGLShader::link")
def test_a_shader_that_does_not_link_leaves_a_message_in_the_view(user, view, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Surface, "source", (shaders.SURFACE[0], "void absent(); void main() { absent(); }"))
        view.redraw()
        shown = pixels(view.grab().toImage())
        assert "cannot build the shaders" in view.failure
        assert (shown[len(shown) // 3 : -len(shown) // 3].max(axis=-1) < 100).sum() > 100
        assert user.window.scene.image(300, 200) is None
    view.redraw()
    assert not view.frame().isNull() and not view.failure


@pytest.mark.parametrize("answers", [[False], [True, False]], ids=["before drawing", "while drawing"])
def test_a_lost_context_is_replaced(view, answers):
    before, lost, left = pixels(view.frame()), renderer().context.native, iter(answers)
    lost.makeCurrent = lambda surface: next(left) and QOpenGLContext.makeCurrent(lost, surface)
    for _frame in range(2):
        view.redraw()
        assert np.array_equal(pixels(view.frame()), before)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert renderer().context.native is not lost


def test_a_driver_failure_is_shown_until_the_driver_recovers(view, monkeypatch):
    before = pixels(view.frame())
    with monkeypatch.context() as patch:
        patch.setattr(QOpenGLContext, "makeCurrent", lambda *_arguments: False)
        view.redraw()
        view.repaint()
        assert "stopped drawing" in view.failure
    view.redraw()
    assert np.array_equal(pixels(view.frame()), before)

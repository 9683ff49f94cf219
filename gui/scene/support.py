"""Whether OpenGL works here. Ask before making a 3D view."""

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext

from engine.language import _


def missing_opengl() -> str | None:
    """What stands in the way of the scene, in words, or None."""
    platform = QGuiApplication.platformName()
    if platform in ("offscreen", "minimal", "vnc", "linuxfb"):
        message = _("The 3D scene needs OpenGL, which Qt’s “{platform}” platform lacks. Everything else works.")
        return message.format(platform=platform)
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if context.create() and context.makeCurrent(surface):
        context.doneCurrent()
        if context.isOpenGLES() or (context.format().majorVersion(), context.format().minorVersion()) >= (2, 1):
            return None
    return _(
        "The 3D scene needs OpenGL 2.1 or later, which was not found. Update the graphics driver or, on Linux, "
        "install Mesa (libgl1 and libgl1-mesa-dri). Everything else works."
    )

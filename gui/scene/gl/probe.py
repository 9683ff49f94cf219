"""Whether OpenGL works here. Ask before making a 3D view."""

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from engine.text.translation import _


def missing_opengl() -> str | None:
    """Why the scene cannot be drawn, as a message; None if it can."""
    platform = QGuiApplication.platformName()
    if platform in ("offscreen", "minimal", "vnc", "linuxfb"):
        message = _("The 3D scene needs OpenGL, which Qt’s “{platform}” platform lacks. Everything else works.")
        return message.format(platform=platform)
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if context.create() and context.makeCurrent(surface):
        context.doneCurrent()
        given = context.format()
        version = given.majorVersion(), given.minorVersion()
        # Qt paints nothing in a context that lacks the old functions and yet is too old to be a core profile.
        stripped = (3, 0) <= version < (3, 2) and not given.testOption(QSurfaceFormat.FormatOption.DeprecatedFunctions)
        if context.isOpenGLES() or (version >= (2, 1) and not stripped):
            return None
    return _(
        "The 3D scene needs OpenGL 2.1 or later, which was not found. Update the graphics driver or, on Linux, "
        "install Mesa (libgl1 and libgl1-mesa-dri). Everything else works."
    )

"""The widget that the scene and the bowl draw on: OpenGL draws off screen, and the widget shows the image.

With a QOpenGLWidget, Qt puts the whole window together in OpenGL for every change, which takes 10 ms without a graphics
card.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QOffscreenSurface, QOpenGLContext, QPainter, QPaintEvent, QSurfaceFormat
from PySide6.QtOpenGL import QOpenGLFramebufferObject
from PySide6.QtWidgets import QWidget

from engine.text.translation import _
from gui.scene.gl import constants
from gui.scene.gl.items import DrawingError, Programs
from gui.theme import colours

_RESTYLING = (QEvent.Type.PaletteChange, QEvent.Type.FontChange)


class Context:
    """An OpenGL context, and all that is lost with it."""

    def __init__(self) -> None:
        self.native = QOpenGLContext(QCoreApplication.instance())
        self._surface = QOffscreenSurface(None, self.native)
        wanted = QSurfaceFormat.defaultFormat()
        wanted.setOption(QSurfaceFormat.FormatOption.ResetNotification)  # Without it, a loss goes unreported.
        self.native.setFormat(wanted)
        self._surface.create()
        self.native.create()
        self._programs: Programs | None = None
        self._target: QOpenGLFramebufferObject | None = None

    def image(self, pixels: QSize, draw: Callable[[Programs], None]) -> QImage | None:
        """None if the context is lost, before or while it draws."""
        if not self.native.makeCurrent(self._surface):
            return None
        self._programs = self._programs or Programs(self.native)
        if not self._target or self._target.size() != pixels:
            self._target = QOpenGLFramebufferObject(pixels, QOpenGLFramebufferObject.Attachment.Depth)
        if not (self._target.isValid() and self._target.bind()):
            raise DrawingError(_("The graphics driver cannot draw an image so large. Try a smaller one."))
        draw(self._programs)
        image = self._read(pixels)
        return image if self.native.makeCurrent(self._surface) else None

    def _read(self, pixels: QSize) -> QImage:
        """In one copy: everything is drawn upside down, so the rows come in an image's order."""
        image = QImage(pixels, QImage.Format.Format_RGB32)
        embedded = self.native.isOpenGLES()  # OpenGL ES need not know BGRA.
        order = constants.RGBA if embedded else constants.BGRA
        bits: Any = image.bits()  # PySide's stub wrongly asks for an int.
        self.native.functions().glReadPixels(0, 0, image.width(), image.height(), order, constants.UNSIGNED_BYTE, bits)
        if embedded:
            image.rgbSwap()
        return image


class Renderer:
    def __init__(self) -> None:
        self.context = Context()

    def image(self, pixels: QSize, draw: Callable[[Programs], None]) -> QImage:
        """A context that is lost, as after a driver's reset or a suspend, is replaced. Raises `DrawingError`."""
        if (image := self.context.image(pixels, draw)) is None:
            self.context.native.deleteLater()
            self.context = Context()
            image = self.context.image(pixels, draw)
        if image is None:
            raise DrawingError(
                _("The graphics driver has stopped drawing. This view tries again when it next changes.")
            )
        return image


renderer = cache(Renderer)
"""One serves every view, so that shaders are compiled once."""


class Viewport(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        self._frame = QImage()
        self.failure = ""
        """Why the last frame could not be drawn. The view shows this instead."""
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def pixels(self) -> QSize:
        return self.size() * self.devicePixelRatioF()

    def draw(self, programs: Programs) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        """A plain `update` shows the last frame again."""
        self._frame = QImage()
        self.update()

    def frame(self) -> QImage:
        """A null image if there is a `failure`."""
        if self._frame.size() != self.pixels:
            try:
                self._frame, self.failure = renderer().image(self.pixels, self.draw), ""
            except DrawingError as error:
                self._frame, self.failure = QImage(), str(error)
        return self._frame

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in _RESTYLING:
            self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        frame = self.frame()
        with QPainter(self) as painter:
            if self.failure:
                painter.fillRect(self.rect(), QColor(colours().background))
                painter.setPen(QColor(colours().text))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self.failure)
            else:
                painter.drawImage(self.rect(), frame)
        self.drawn.emit()

"""The widget that the scene and the bowl draw on: OpenGL draws off screen, and the widget shows the image.

With a QOpenGLWidget, Qt puts the whole window together in OpenGL for every change, which takes 10 ms without a graphics
card.
"""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt, Signal
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext, QPainter, QPaintEvent
from PySide6.QtOpenGL import QOpenGLFramebufferObject
from PySide6.QtWidgets import QWidget

from gui.scene.items import Programs

_RESTYLING = (QEvent.Type.PaletteChange, QEvent.Type.FontChange)


class Renderer:
    def __init__(self) -> None:
        self._context = QOpenGLContext(QCoreApplication.instance())
        self._surface = QOffscreenSurface(None, QCoreApplication.instance())
        self._surface.create()
        self._context.create()
        self._context.makeCurrent(self._surface)
        self._programs = Programs(self._context)
        self._target: QOpenGLFramebufferObject | None = None

    def image(self, pixels: QSize, draw: Callable[[Programs], None]) -> QImage:
        """A null image if the driver cannot draw one of this size."""
        if not self._context.makeCurrent(self._surface):
            return QImage()
        if not self._target or self._target.size() != pixels:
            self._target = QOpenGLFramebufferObject(pixels, QOpenGLFramebufferObject.Attachment.Depth)
        if not (self._target.isValid() and self._target.bind()):
            return QImage()
        draw(self._programs)
        return self._target.toImage().convertToFormat(QImage.Format.Format_RGB32)


renderer = cache(Renderer)
"""One serves every view, so that shaders are compiled once."""


class Viewport(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        self._frame = QImage()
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
        if self._frame.size() != self.pixels:
            self._frame = renderer().image(self.pixels, self.draw)
        return self._frame

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in _RESTYLING:
            self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        frame = self.frame()
        with QPainter(self) as painter:
            painter.drawImage(self.rect(), frame)
        self.drawn.emit()

"""The widget that the scene and the bowl draw on."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QPaintEvent, QResizeEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget

from gui.scene.items import Programs


class Viewport(QOpenGLWidget):
    def __init__(self) -> None:
        super().__init__()
        self._resizing = False
        # Unless it has a window of its own, Qt puts all of the main window together in OpenGL for every change. That
        # takes 10 ms without a graphics card, as is common under X11.
        if QGuiApplication.platformName() == "xcb":
            QGuiApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)
            self.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
            self.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)

    @property
    def pixels(self) -> QSize:
        return self.size() * self.devicePixelRatioF()

    def initializeGL(self) -> None:
        self.programs = Programs(self.context())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Qt would draw a frame at once, and a layout can resize a widget several times before one is shown."""
        self._resizing = True
        super().resizeEvent(event)
        self._resizing = False
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._resizing:
            super().paintEvent(event)

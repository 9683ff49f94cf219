"""Any widget that paints itself, as an image or an SVG drawing of any size, in the window's colours or light ones.

A widget that must prepare for that has a signal `picturing`, which is emitted with True before and False after.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPalette
from PySide6.QtWidgets import QScrollBar, QWidget

from gui.theme import LIGHT, colours, on_paper, palette_of


def enlarged(view: QWidget, width: int, height: int) -> QImage:
    """Painted afresh, so that text and lines stay sharp."""
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(max(width / view.width(), height / view.height()))
    image.fill(colours().background)
    with QPainter(image) as painter:
        _paint(view, painter)
    image.setDevicePixelRatio(1)
    return image


def widget_image(view: QWidget, width: int, height: int) -> QImage:
    with laid_out_for(view, width, height):
        return enlarged(view, width, height)


def widget_svg(view: QWidget, width: int, height: int) -> bytes:
    from PySide6.QtSvg import QSvgGenerator  # noqa: PLC0415  # It would slow the launch.

    drawing, buffer = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), QBuffer()  # Earlier SVG cannot clip.
    drawing.setOutputDevice(buffer)
    drawing.setTitle(view.accessibleName())
    drawing.setDescription("")
    drawing.setResolution(view.logicalDpiY())
    drawing.setSize(QSize(width, height))
    with laid_out_for(view, width, height):
        drawing.setViewBox(view.rect())
        with QPainter(drawing) as painter:
            painter.fillRect(view.rect(), colours().background)
            _paint(view, painter)
    return bytes(buffer.data().data())


def settle_layouts() -> None:
    """At once, where a picture cannot wait for the event loop. They settle one level at a time."""
    for _level in range(3):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


@contextmanager
def in_light_colours(view: QWidget) -> Iterator[None]:
    own = view.palette() if view.testAttribute(Qt.WidgetAttribute.WA_SetPalette) else QPalette()
    try:
        with on_paper():
            view.setPalette(palette_of(LIGHT))
            yield
    finally:
        view.setPalette(own)


@contextmanager
def laid_out_for(view: QWidget, width: int, height: int) -> Iterator[None]:
    """Meanwhile the view has the image's shape, and nothing under the pointer."""
    place, least, most = QRect(view.geometry()), view.minimumSize(), view.maximumSize()
    as_it_is, at_least = (min(width / max(s.width(), 1), height / max(s.height(), 1)) for s in (place.size(), least))
    scale = min(max(as_it_is, 1.0), at_least)  # Type is made smaller only where the view would be cut off.
    around = parent.layout() if (parent := view.parentWidget()) else None
    if around:
        around.setEnabled(False)  # The rest of the window stays as it is.
    try:
        view.setFixedSize(round(width / scale), round(height / scale))
        settle_layouts()
        QCoreApplication.sendEvent(view, QEvent(QEvent.Type.Leave))
        yield
    finally:
        view.setMinimumSize(least)
        view.setMaximumSize(most)
        view.setGeometry(place)
        if around:
            around.setEnabled(True)


def _paint(view: QWidget, painter: QPainter) -> None:
    signals = [part.picturing for part in (view, *view.findChildren(QWidget)) if hasattr(part, "picturing")]
    bars = [bar for bar in view.findChildren(QScrollBar) if bar.isVisible()]
    for bar in bars:
        bar.hide()
    for signal in signals:
        signal.emit(True)
    QWidget.render(view, painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
    for signal in signals:
        signal.emit(False)
    for bar in bars:
        bar.show()

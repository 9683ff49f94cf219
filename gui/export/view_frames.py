"""Frames of a view as the window shows it: of descent played again, or recorded while the user works."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QElapsedTimer, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from engine.progress import Cancelled
from engine.text.translation import _
from gui.export.gif import frame_steps
from gui.plots.canvas import Canvas
from gui.plots.cost import CostPanel
from gui.scene.gl.viewport import Viewport
from gui.scene.panel import ScenePanel
from gui.state.playback import Playback
from gui.widgets.progress import progress_dialog
from gui.widgets.throttle import Throttle
from gui.widgets.widget_image import enlarged, widget_image

_LARGEST, _COST_PLOT = QSize(960, 720), (960, 600)
_MOST_FRAMES, _INTERVAL, _LONGEST_PAUSE = 200, 100, 2000


def replayed(playback: Playback, view: QWidget) -> list[QImage]:
    """A frame for each of some forty steps; none if the user cancels. Descent is left paused where it was."""
    playback.pause()
    parts = (part for part in view.findChildren(QWidget) if isinstance(part, Canvas | Viewport) and part.isVisible())
    picture = next(parts, view)  # Without the controls around it.
    timeline, size = playback.timeline, _frame_size(picture)
    grows = isinstance(view, CostPanel)
    steps, images = frame_steps(timeline.last_step), list[QImage]()
    with suppress(Cancelled), progress_dialog(_("Drawing the frames"), view.window()) as process_events:
        try:
            for step in steps:
                process_events(len(images) / len(steps))
                # Rewinding would only move a cursor along the cost plot.
                playback.show(timeline.copy(until=step) if grows else timeline.rewound(step), paused=True)
                for throttle in view.findChildren(Throttle):
                    throttle.flush()
                for scene in view.findChildren(ScenePanel):
                    scene.settle()
                images.append(
                    widget_image(picture, *_COST_PLOT) if grows else enlarged(picture, size.width(), size.height())
                )
        finally:
            playback.show(timeline, paused=True)
        return images
    return []


class Recorder(QObject):
    """Keeps a frame whenever the view is in sight and has changed, ten times a second at most."""

    full = Signal()

    def __init__(self, view: Callable[[], QWidget], parent: QObject) -> None:
        super().__init__(parent)
        self._view, self._size = view, QSize()
        self._images: list[QImage] = []
        self._durations: list[int] = []
        self._since, self._timer = QElapsedTimer(), QTimer(self, singleShot=True, interval=_INTERVAL)
        self._timer.timeout.connect(self._take_frame)

    def start(self) -> None:
        self._since.start()
        self._take_frame()

    def stop(self) -> tuple[list[QImage], list[int]]:
        """The frames, and the milliseconds from each to the next."""
        self._timer.stop()
        recorded, self._images, self._durations = (self._images, self._durations[1:]), [], []
        return recorded

    def _take_frame(self) -> None:
        if (view := self._view()).isVisible() and view.updatesEnabled() and not view.size().isEmpty():
            self._size = self._size if self._images else _frame_size(view)
            image = view.grab().toImage().scaled(self._size, mode=Qt.TransformationMode.SmoothTransformation)
            if not self._images or image != self._images[-1]:
                self._images.append(image)
                self._durations.append(min(self._since.restart(), _LONGEST_PAUSE))
        if len(self._images) < _MOST_FRAMES:
            self._timer.start()
        else:
            self.full.emit()


def _frame_size(view: QWidget) -> QSize:
    return view.size().scaled(view.size().boundedTo(_LARGEST), Qt.AspectRatioMode.KeepAspectRatio)

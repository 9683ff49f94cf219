"""A slider over round values, and the controls for descent's β and step limit."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider

from engine.descent.settings import DescentSettings
from engine.text.translation import _
from gui.state.playback import Playback
from gui.widgets.controls import NumberField

BETAS = tuple(hundredths / 100 for hundredths in range(100))
STEP_LIMITS = (
    *range(1, 10),
    *(tenths * 10**power for power in range(3) for tenths in (10, 12, 15, 20, 25, 30, 40, 50, 70)),
    *(10_000, 100_000, DescentSettings.steps),
)


class ListSlider(QSlider):
    """Over a list of round values. `gesture` stays the same throughout a drag, so that the drag is one step to undo."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._values: Sequence[float] = ()
        self.gesture = object()
        self.valueChanged.connect(self._choose)
        self.sliderReleased.connect(self._end_gesture)

    def show_value(self, value: float, values: Sequence[float]) -> None:
        if not self.isSliderDown():
            self._values = values
            with QSignalBlocker(self):
                self.setMaximum(len(values) - 1)
                self.setValue(min(range(len(values)), key=lambda index: abs(values[index] - value)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past must not change the value."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def _choose(self, index: int) -> None:
        self.chosen.emit(self._values[index])
        if not self.isSliderDown():
            self._end_gesture()

    def _end_gesture(self) -> None:
        self.gesture = object()


def setting_slider(playback: Playback, setting: str) -> ListSlider:
    """Sets one field of `DescentSettings`. Descent follows as it is dragged."""
    slider = ListSlider()
    slider.setMinimumWidth(40)
    slider.chosen.connect(lambda value: playback.drag_settings(slider.gesture, **{setting: value}))
    return slider


def count_field(name: str, least: int) -> NumberField:
    complaint = _("Type a whole number, {least} or more.").format(least=least)
    return NumberField(name, lambda value: least <= value < 1e15 and value % 1 == 0, complaint)

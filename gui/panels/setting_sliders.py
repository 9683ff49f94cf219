"""The controls for descent's β and step limit."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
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


class SettingSlider(QSlider):
    """Sets one field of `DescentSettings` to one of `values`. Descent follows as it is dragged."""

    def __init__(self, playback: Playback, setting: str, values: Sequence[float]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._playback, self._setting, self._values, self._gesture = playback, setting, values, object()
        self.setMaximum(len(values) - 1)
        self.setMinimumWidth(40)
        self.valueChanged.connect(self._choose)
        self.sliderReleased.connect(self._end_gesture)

    def show_value(self, value: float) -> None:
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(min(range(len(self._values)), key=lambda index: abs(self._values[index] - value)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _choose(self, index: int) -> None:
        self._playback.drag_settings(self._gesture, **{self._setting: self._values[index]})
        if not self.isSliderDown():
            self._end_gesture()

    def _end_gesture(self) -> None:
        self._gesture = object()


def count_field(name: str, least: int) -> NumberField:
    complaint = _("Type a whole number, {least} or more.").format(least=least)
    return NumberField(name, lambda value: least <= value < 1e15 and value % 1 == 0, complaint)

"""The toolbar that plays a descent and sets how it runs."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QSlider, QToolBar, QWidget

from engine.descent.pace import FLAT_OUT
from engine.descent.settings import SCALING_NAMES, DescentSettings
from engine.language import _
from engine.wording import figure
from gui.icons import icon
from gui.playback import Playback
from gui.widgets import Choice, NumberField, action, label, plain_tooltip

_SPEEDS = (None, 1, 2, 5, 10, 30, 100, 300, 1000, 10_000, FLAT_OUT)


class Transport(QToolBar):
    def __init__(self, playback: Playback) -> None:
        super().__init__(_("Descent"), movable=False, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setObjectName("transport")
        self.setIconSize(QSize(16, 16))
        self.toggleViewAction().setVisible(False)
        self._playback, self._document = playback, playback.session.document
        self.run = action(
            self, _("Run"), lambda: playback.pause() if playback.running else playback.play(), "F5", "run"
        )
        self.step = action(self, _("Step"), playback.step_once, "F6", "step")
        self.reset = action(self, _("Reset"), playback.reset, "F7", "reset")
        self.addActions([self.run, self.step, self.reset])
        em = self.fontMetrics().horizontalAdvance
        self.widgetForAction(self.run).setMinimumWidth(max(em(_("Run")), em(_("Pause"))) + 44)

        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(_SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.valueChanged.connect(lambda index: playback.set_speed(_SPEEDS[index]))
        self.addSeparator()
        self._add(
            _("Speed"), self.speed, 100, _("From one step a second to flat out. Auto starts slowly and speeds up.")
        )
        self._speed_text = label(wrap=False)
        self._speed_text.setMinimumWidth(max(em(_speed_text(speed)) for speed in _SPEEDS) + 10)
        self._speed_text.setIndent(4)
        self.addWidget(self._speed_text)

        self.alpha = NumberField(_("Learning rate"), lambda value: value > 0, _("Type a rate above 0, such as 0.01."))
        self.alpha.entered.connect(lambda alpha: self._document.change_descent(alpha=alpha))
        self.addSeparator()
        self._add(
            "α", self.alpha, em("auto 0.0000000") + 14, _("The learning rate. Empty, it is chosen from the data.")
        )

        self.scaling = Choice(_("Scaling"), {name: _(text) for name, text in SCALING_NAMES.items()})
        self.scaling.chosen.connect(lambda scaling: self._document.change_descent(scaling=scaling))
        meanings = _(
            "by maximum: x / largest |x|\nby range: (x − mean) / (max − min)\nstandard: (x − mean) / SD\n"
            "sample SD: the same, with m − 1 as the SD's divisor"
        )
        self._add(_("Scaling"), self.scaling, None, meanings)

        rules = {"converged": _("when converged"), "prediction": _("when steps are small"), "never": _("never")}
        self.stop = Choice(_("Stopping rule"), rules)
        self.stop.chosen.connect(lambda stop: self._document.change_descent(stop=stop))
        meanings = _(
            "Converged: checked against the exact answer.\n"
            "Steps are small: the predictions change by less than 0.001 in one step, which proves nothing."
        )
        self._add(_("Stop"), self.stop, None, meanings)

        complaint = _("Type a whole number of steps, such as 1500.")
        self.steps = NumberField(_("Most steps"), lambda value: 1 <= value < 1e15 and value % 1 == 0, complaint)
        self.steps.entered.connect(
            lambda steps: self._document.change_descent(steps=int(steps or DescentSettings.steps))
        )
        self._add(_("Most steps"), self.steps, em("00000000") + 18, _("Descent ends here at the latest."))

        playback.state_changed.connect(self._show)
        self._document.changed.connect(self._show)
        self._show()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "steps"):
            self._show()
        super().changeEvent(event)

    def _add(self, name: str, control: QWidget, width: int | None, tip: str) -> None:
        caption = label(name, wrap=False)
        caption.setContentsMargins(9, 0, 4, 0)
        caption.setBuddy(control)
        control.setAccessibleName(control.accessibleName() or name)
        control.setToolTip(plain_tooltip(tip))
        if width:
            control.setFixedWidth(width)
        self.addWidget(caption)
        self.addWidget(control)

    def _show(self) -> None:
        playback, settings = self._playback, self._document.project.descent
        run = playback.run
        self.run.setText(_("Pause") if playback.running else _("Run"))
        for control, name in (
            (self.run, "pause" if playback.running else "run"),
            (self.step, "step"),
            (self.reset, "reset"),
        ):
            control.setIcon(icon(name))
            control.setEnabled(run is not None)
            control.setToolTip(f"{control.text()} ({control.shortcut().toString()})")
        if playback.speed in _SPEEDS:
            self.speed.setValue(_SPEEDS.index(playback.speed))
        self._speed_text.setText(_speed_text(playback.speed))
        self.alpha.show_value(settings.alpha)
        self.alpha.setPlaceholderText(_("auto {alpha}").format(alpha=figure(run.course.alpha, 3) if run else ""))
        self.scaling.show_value(settings.scaling)
        self.stop.show_value(settings.stop)
        self.steps.show_value(settings.steps)


def _speed_text(speed: float | None) -> str:
    if speed is None:
        return _("auto")
    return _("flat out") if speed == FLAT_OUT else _("{steps:,.0f}/s").format(steps=speed)

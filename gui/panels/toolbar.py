"""The toolbar that plays a descent and sets how it runs."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSlider, QToolButton, QVBoxLayout, QWidget

from engine.descent.methods import METHODS
from engine.descent.races import RACE_STEPS
from engine.descent.settings import SCALING_NAMES, DescentSettings
from engine.descent.timeline import FULL_SPEED
from engine.text.format import figure
from engine.text.translation import _
from gui.panels.rate_dial import RateDial
from gui.panels.setting_sliders import BETAS, STEP_LIMITS, count_field, setting_slider
from gui.state.playback import Playback
from gui.widgets.controls import Choice, NumberField, action, label, plain_tooltip
from gui.widgets.icons import icon

_SPEEDS = (None, 1, 2, 5, 10, 30, 100, 300, 1000, 10_000, FULL_SPEED)
_GAP, _ICON_BUTTON, _DIAL = 4, 24, 96
_NO_LIMIT = DescentSettings.steps


class DescentToolbar(QWidget):
    def __init__(self, playback: Playback, show_more: Callable[[], object]) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        rows, self._row, self._second_row = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        rows.setContentsMargins(_GAP, 3, _GAP, 3)
        rows.setSpacing(2)
        for row in (self._row, self._second_row):
            row.setSpacing(_GAP)
            rows.addLayout(row)
        self._unfolded = self._two_rows = False
        self._playback, self._document = playback, playback.session.document
        self._icon = cache(icon)  # Qt keeps scaled copies of every icon that it has shown.
        self.run = action(
            self, _("Run"), lambda: playback.pause() if playback.snapshot.running else playback.play(), "F5", "run"
        )
        self.step = action(self, _("Step"), playback.step_once, "F6", "step")
        self.reset = action(self, _("Reset"), playback.reset, "F7", "reset")
        self._captions: list[QWidget] = []
        self._run_button = self._add_button(self.run, with_text=True)
        self._add_button(self.step)
        self._add_button(self.reset)

        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(_SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.valueChanged.connect(lambda index: playback.set_speed(_SPEEDS[index]))
        self._add(
            _("Speed"), self.speed, 56, _("From one step a second to flat out. Auto starts slowly and speeds up.")
        )
        self._speed_text = label(wrap=False)
        self._speed_text.setIndent(4)
        self._row.addWidget(self._speed_text)

        self.method = Choice(_("Method"), {name: _(method.label) for name, method in METHODS.items()})
        # A rate that suits one method seldom suits another.
        self.method.chosen.connect(lambda method: self._document.change_descent(method=method, alpha=None))
        self._add(_("Method"), self.method, None, _("The rule by which each step is taken."))

        self.alpha = NumberField(_("Learning rate"), lambda value: value > 0, _("Type a rate above 0, such as 0.01."))
        self.alpha.entered.connect(lambda alpha: self._document.change_descent(alpha=alpha))
        self.dial = RateDial(playback)
        self._rate = self._setting(
            "α", self.alpha, self.dial, _("The learning rate. Empty, it is chosen from the data.")
        )
        self._rate_place = self._row.count()
        self._row.addWidget(self._rate)

        self.beta = NumberField(_("Momentum β"), lambda beta: 0 <= beta < 1, _("Type a number from 0 to just under 1."))
        self.beta.entered.connect(lambda beta: self._document.change_descent(momentum=beta))
        self.beta_slider = setting_slider(playback, "momentum")
        tip = _("The share of each step that carries on into the next. Empty, it is chosen from the data.")
        self._momentum = self._setting("β", self.beta, self.beta_slider, tip)
        self.steps = count_field(_("Most steps"), 1)
        self.steps.entered.connect(lambda steps: self._document.change_descent(steps=int(steps or _NO_LIMIT)))
        self.steps.setPlaceholderText(f"{_NO_LIMIT:,}")
        self.steps_slider = setting_slider(playback, "steps")
        self._limit = self._setting(
            _("Limit"), self.steps, self.steps_slider, _("Descent stops after this many steps.")
        )
        for setting in (self._momentum, self._limit):
            self._second_row.addWidget(setting, 100)
        self._second_row.addStretch(1)

        self.scaling = Choice(_("Scaling"), {name: _(text) for name, text in SCALING_NAMES.items()})
        self.scaling.chosen.connect(lambda scaling: self._document.change_descent(scaling=scaling))
        meanings = _(
            "by maximum: x / largest |x|\nby range: (x − mean) / (max − min)\nstandard: (x − mean) / SD\n"
            "sample SD: the same, with m − 1 as the SD's divisor"
        )
        self._add(_("Scaling"), self.scaling, None, meanings)

        self.more = action(self, _("More…"), show_more, "", "descent_settings")
        self.more.setToolTip(_("Stopping rule, step limit and the coach"))
        self.more.setIconText(self.more.text())
        self._more_button = self._add_button(self.more, with_text=True)
        self._row.addStretch(1)

        playback.state_changed.connect(self._show)
        self._document.changed.connect(self._show)
        self._draw_buttons()
        self._show()

    def unfold(self, wanted: bool) -> None:
        """Give α a second row, with β and the step limit. It has one anyway while either of those is in use."""
        self._unfolded = wanted
        self._show()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and hasattr(self, "more"):
            self._fit_to_width()
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "more"):
            self._icon.cache_clear()
            self._draw_buttons()
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_to_width()
        super().resizeEvent(event)

    def _fit_to_width(self) -> None:
        """As room runs short, the least needed items go: the captions first, and at last the word on Run."""
        em = self.fontMetrics().horizontalAdvance
        run_width = max(em(_("Run")), em(_("Pause"))) + 36
        self._speed_text.setMinimumWidth(max(em(_speed_text(speed)) for speed in _SPEEDS) + 10)
        for field, text in ((self.alpha, "auto 0.0000"), (self.beta, "auto 0.0000"), (self.steps, "1,000,000")):
            field.setFixedWidth(em(text) + 14)
        self.dial.setMinimumWidth(_DIAL // 2 if self._two_rows else _DIAL)
        for choice in (self.method, self.scaling):
            choice.setFixedWidth(em(choice.currentText()) + 36)
            choice.view().setMinimumWidth(choice.sizeHint().width())
        parts = self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        apart = self._run_button, self._rate, self._momentum, self._limit
        needed = 2 * _GAP + run_width + sum(_width(part) for part in parts if part not in apart)
        needed += 0 if self._two_rows else em("α") + 2 * _GAP + _width(self.alpha) + _width(self.dial)
        for widgets in (self._captions, [self._more_button], [self._speed_text], [self.dial]):
            fits = needed <= self.width()
            for widget in widgets:
                fits |= widget is self.dial and self._two_rows
                needed -= 0 if fits else _width(widget)
                widget.setVisible(fits)
        styles, worded = Qt.ToolButtonStyle, needed <= self.width()
        self._run_button.setToolButtonStyle(styles.ToolButtonTextBesideIcon if worded else styles.ToolButtonIconOnly)
        self._run_button.setFixedWidth(run_width if worded else _ICON_BUTTON)
        self.speed.setVisible(worded or needed - run_width + _ICON_BUTTON <= self.width())

    def _add_button(self, command: QAction, with_text: bool = False) -> QToolButton:
        made = QToolButton(autoRaise=True)
        made.setDefaultAction(command)
        made.setIconSize(QSize(16, 16))
        if with_text:
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._row.addWidget(made)
        return made

    def _add(self, name: str, control: QWidget, width: int | None, tip: str) -> None:
        caption = label(name, wrap=False)
        caption.setContentsMargins(4, 0, 0, 0)
        caption.setBuddy(control)
        _explain(control, name, tip)
        if width:
            control.setFixedWidth(width)
        self._captions.append(caption)
        self._row.addWidget(caption)
        self._row.addWidget(control)

    def _setting(self, name: str, field: NumberField, slider: QWidget, tip: str) -> QWidget:
        row = QHBoxLayout(setting := QWidget(self))
        row.setContentsMargins(_GAP, 0, 0, 0)
        row.setSpacing(_GAP)
        row.addWidget(caption := label(name, wrap=False))
        caption.setBuddy(field)
        row.addWidget(field)
        row.addWidget(slider, 100)
        row.addStretch(1)
        slider.setMaximumWidth(3 * _DIAL)
        for control in (field, slider):
            _explain(control, field.accessibleName(), tip)
        return setting

    def _arrange(self, with_momentum: bool, with_limit: bool) -> None:
        two_rows = self._unfolded or with_momentum or with_limit or self.steps_slider.isSliderDown()
        if two_rows != self._two_rows:
            self._two_rows = two_rows
            (self._row if two_rows else self._second_row).removeWidget(self._rate)
            if two_rows:
                self._second_row.insertWidget(0, self._rate, 100)
            else:
                self._row.insertWidget(self._rate_place, self._rate)
        self._momentum.setVisible(with_momentum)
        self._limit.setVisible(two_rows)

    def _draw_buttons(self) -> None:
        """Only when they change: a new icon lays the whole toolbar out again."""
        running = self._shown_running = self._playback.snapshot.running
        self.run.setText(_("Pause") if running else _("Run"))
        for control, name in ((self.run, "pause" if running else "run"), (self.step, "step"), (self.reset, "reset")):
            control.setIcon(self._icon(name))
            control.setToolTip(f"{control.text()} ({control.shortcut().toString()})")

    def _show(self) -> None:
        snapshot, settings = self._playback.snapshot, self._document.project.descent
        run = snapshot.timeline.run
        if run and snapshot.timeline.entrants:
            settings = run.setup.settings
        for control in (self.run, self.step, self.reset):
            control.setEnabled(run is not None)
        if snapshot.running != self._shown_running:
            self._draw_buttons()
        if snapshot.speed in _SPEEDS:
            self.speed.setValue(_SPEEDS.index(snapshot.speed))
        self._speed_text.setText(_speed_text(snapshot.speed))
        self.alpha.show_value(settings.alpha)
        self.alpha.setPlaceholderText(_("auto {value}").format(value=figure(run.setup.alpha, 3) if run else ""))
        self.scaling.show_value(settings.scaling)
        self.method.show_value(settings.method)
        self.beta.show_value(settings.momentum)
        self.beta.setPlaceholderText(_("auto {value}").format(value=figure(run.setup.beta, 3) if run else ""))
        self.beta_slider.show_value(run.setup.beta if run else 0, BETAS)
        limit = _NO_LIMIT if snapshot.timeline.entrants and settings.steps == RACE_STEPS else settings.steps
        self.steps.show_value(None if limit == _NO_LIMIT else limit)
        self.steps_slider.show_value(limit, STEP_LIMITS)
        self._arrange(METHODS[settings.method].default_beta is not None, limit != _NO_LIMIT)
        self._fit_to_width()
        self.alpha.setEnabled(METHODS[settings.method].default_alpha is not None)


def _explain(control: QWidget, name: str, tip: str) -> None:
    control.setAccessibleName(control.accessibleName() or name)
    control.setToolTip(plain_tooltip(f"{control.accessibleName()}\n{tip}"))


def _width(widget: QWidget) -> int:
    return max(min(widget.sizeHint().width(), widget.maximumWidth()), widget.minimumWidth()) + _GAP


def _speed_text(speed: float | None) -> str:
    if speed is None:
        return _("auto")
    return _("flat out") if speed == FULL_SPEED else _("{steps:,.0f}/s").format(steps=speed)

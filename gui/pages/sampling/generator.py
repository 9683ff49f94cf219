"""The sliders of made-up data."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from math import isfinite
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea, QToolTip, QVBoxLayout, QWidget

from engine.model.sampling.generator import MOST_FEATURES, Generator, usual_generator
from engine.output.statistics.sampling import truth_equation
from engine.text.translation import _, ngettext
from gui.panels.setting_sliders import ListSlider
from gui.state.sampling import Sampling
from gui.widgets.controls import Choice, Disclosure, NumberField, button, label, row_of

_WHOLE = ("rows", "outliers", "seed")


class _Scrolling(QScrollArea):
    """As tall as its content where there is room, so that a small window need not grow."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setWidget(content)
        self._content = content

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()


class GeneratorPanel(QWidget):
    def __init__(self, sampling: Sampling) -> None:
        super().__init__()
        self._sampling = sampling
        families = {"linear": _("A number"), "logistic": _("Yes or no"), "poisson": _("A count")}
        counts = range(1, MOST_FEATURES + 1)
        features = {k: ngettext("{count} feature", "{count} features", k).format(count=k) for k in counts}
        self.family, self.features = Choice(_("Kind of target"), families), Choice(_("Number of features"), features)
        self.family.chosen.connect(self._choose_family)
        self.features.chosen.connect(self._choose_features)
        self._controls = QWidget()
        self._grid = QGridLayout(self._controls)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(1)
        self._grid.setColumnStretch(1, 1)
        self._grid.addWidget(row_of(self.family, self.features), 0, 0, 1, 3)
        self.sliders: dict[str | int, ListSlider] = {}
        """By the generator's field, or a slope's place."""
        self.fields: dict[str | int, NumberField] = {}
        self._names: dict[str | int, QWidget] = {}
        titles: dict[str | int, str] = {"intercept": _("Intercept")}
        titles |= {k: _("Slope of {name}").format(name=f"x{k + 1}") for k in range(MOST_FEATURES)}
        titles |= {"square": _("Curve, x1²"), "cube": _("Curve, x1³"), "noise": _("Noise"), "rows": _("Rows")}
        titles |= {"correlation": _("Correlation"), "outliers": _("Outliers"), "seed": _("Seed")}
        for key, title in titles.items():
            self._add_row(key, title)

        self.fold, self._truth = Disclosure(_("Made-up data"), lambda: _Scrolling(self._controls)), label()
        self.fold.restore_view(True)
        self._edited = label(_("You have edited this table, so the sliders are locked."), muted=True)
        self.discard = button(_("Discard My Edits"), lambda: self._change(None))
        self.again = button(_("Sample Again") + " (F9)", sampling.draw)
        self.again.setAutoRepeat(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 2, 8, 6)
        layout.setSpacing(3)
        for widget in (self.fold, self._truth, self._edited, row_of(self.again, self.discard)):
            layout.addWidget(widget)
        sampling.document.changed.connect(self._follow)
        sampling.changed.connect(self._follow_hiding)
        self._follow_hiding()
        self._follow()

    def _add_row(self, key: str | int, title: str) -> None:
        slider, field = ListSlider(), NumberField(title, isfinite, _("Type a number."))
        slider.setAccessibleName(title)
        field.setFixedWidth(field.fontMetrics().horizontalAdvance("0" * 8))
        field.setFixedHeight(field.fontMetrics().height() + 4)
        field.setAlignment(Qt.AlignmentFlag.AlignRight)
        slider.chosen.connect(lambda value: self._set(key, value, slider.gesture if slider.isSliderDown() else None))
        field.entered.connect(partial(self._set, key))
        self.sliders[key], self.fields[key], self._names[key] = slider, field, label(title, wrap=False)
        for column, widget in enumerate((self._names[key], slider, field)):
            self._grid.addWidget(widget, len(self.sliders), column)

    def _set(self, key: str | int, value: float | None, gesture: object = None) -> None:
        if not (old := self._sampling.document.project.generator):
            return
        value = value or 0.0
        changes: dict[str, Any]
        if isinstance(key, int):
            changes = {"slopes": (*old.slopes[:key], value, *old.slopes[key + 1 :])}
        else:
            changes = {key: round(value) if key in _WHOLE else value}
        if key == "rows":
            changes["outliers"] = max(0, min(old.outliers, changes[key]))
        try:
            self._change(gesture, **changes)
        except ValueError as error:
            QToolTip.showText(self.fields[key].mapToGlobal(self.fields[key].rect().bottomLeft()), str(error), self)

    def _change(self, gesture: object, **changes: Any) -> None:
        """Clears the samples, which came from the old settings."""
        if old := self._sampling.document.project.generator:
            self._sampling.generate(replace(old, samples=0, **changes), gesture)

    def _choose_family(self) -> None:
        old = self._sampling.document.project.generator
        if old and old.family != self.family.value:
            self._sampling.generate(replace(usual_generator(self.family.value, len(old.slopes)), seed=old.seed))

    def _choose_features(self, count: int) -> None:
        if (old := self._sampling.document.project.generator) and count != len(old.slopes):
            self._change(None, slopes=(*old.slopes, *[0.0] * count)[:count])

    def _follow_hiding(self) -> None:
        """The truth would give a hidden answer away."""
        for widget in (self.fold, self._truth):
            widget.setVisible(not self._sampling.answer_hidden)

    def _follow(self) -> None:
        if not (generator := self._sampling.document.project.generator):
            return
        self.family.show_value(generator.family)
        self.features.show_value(len(generator.slopes))
        settings = _settings(generator)
        for key, slider in self.sliders.items():
            for widget in (self._names[key], slider, self.fields[key]):
                widget.setVisible(key in settings)
            if key in settings:
                slider.show_value(*settings[key])
                self.fields[key].show_value(settings[key][0])
        self.fold.content.updateGeometry()
        self._truth.setText(_("Truth: {equation}").format(equation=truth_equation(generator)))
        own = not self._sampling.is_made_up
        self._controls.setEnabled(not own)
        for widget in (self._edited, self.discard):
            widget.setVisible(own)


def _settings(generator: Generator) -> dict[str | int, tuple[float, list[float]]]:
    """Those that apply, each with its value and its slider's values."""

    def steps(first: int, last: int, divisor: int) -> list[float]:
        return [step / divisor for step in range(first, last + 1)]

    coefficients = steps(-50, 50, 50 if generator.family == "poisson" else 10)
    rows = [*range(3, 30), *range(30, 100, 5), *range(100, 500, 25), *range(500, 2001, 100)]
    settings: dict[str | int, tuple[float, list[float]]] = {
        **{name: (getattr(generator, name), coefficients) for name in ("intercept", "square", "cube")},
        **{place: (slope, coefficients) for place, slope in enumerate(generator.slopes)},
        "rows": (generator.rows, list(map(float, rows))),
        "outliers": (generator.outliers, steps(0, min(20, generator.rows), 1)),
        "seed": (generator.seed, steps(0, 100, 1)),
    }
    if generator.family == "linear":
        settings["noise"] = generator.noise, steps(0, 100, 10)
    if len(generator.slopes) > 1:
        settings["correlation"] = generator.correlation, steps(-99, 99, 100)
    return settings

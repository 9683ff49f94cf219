"""The slider for the features that have no axis."""

from __future__ import annotations

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QSlider, QToolButton, QWidget

from engine.scene.picture import Picture
from engine.text.format import significant
from engine.text.translation import _
from gui.widgets.controls import Choice, ElidedLabel, label

_STOPS = 200


class HoldSlider(QWidget):
    held = Signal(object, object)
    """An input's key and its value or level; None for the usual. A key is too large for Qt's int."""

    def __init__(self) -> None:
        super().__init__()
        self._picture: Picture | None = None
        self._column: int | None = None
        self.feature, self.slider = Choice(_("Held feature")), QSlider(Qt.Orientation.Horizontal)
        self.feature.setMaximumWidth(190)
        self.slider.setAccessibleName(_("Held value"))
        self.value, self.usual = ElidedLabel(), QToolButton(autoRaise=True)
        self.usual.setText("↺")
        self.usual.clicked.connect(lambda: self.held.emit(self.feature.value, None))
        for narrow in (self.feature, self.slider, self.value):
            narrow.setMinimumWidth(48)
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 0, 0, 0)
        row.setSpacing(4)
        parts = label(_("Hold"), wrap=False), self.feature, self.slider, self.value, self.usual
        for widget, stretch in zip(parts, (0, 5, 4, 2, 0), strict=True):
            row.addWidget(widget, stretch)
        self.feature.chosen.connect(self._choose_feature)
        self.slider.valueChanged.connect(self._slide)

    def show_picture(self, picture: Picture | None) -> None:
        self._picture = picture
        settable = (
            [index for index in picture.sample.typical if index not in picture.sample.blank_marks] if picture else []
        )
        self.setVisible(bool(settable))
        if not picture or not settable:
            return
        sources, keys = picture.analysis.design.encoding.inputs, picture.sample.keys
        indices = {keys[index]: index for index in settable}
        first = picture.sample.by_importance([index for index in settable if index in picture.held] or settable)[0]
        column = self._column if self._column in indices else keys[first]
        self.feature.offer({column: sources[index].label for column, index in indices.items()})
        self.feature.show_value(column)
        index = self._index = indices[column]
        source, (low, high), value = sources[index], picture.sample.spans[index], picture.held.get(index)
        stops = len(source.levels) - 1 if source.levels else _STOPS
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, stops)
            self.slider.setPageStep(max(1, stops // 10))
            self.slider.setValue(round(stops * (min(max(value or 0, low), high) - low) / (high - low or 1)))
        self.value.show_text(_("each level") if value is None else picture.held_at(index))
        usual = _("All") if picture.can_split(index) else _("Commonest") if source.levels else _("Mean")
        self.usual.setToolTip(usual)
        self.usual.setAccessibleName(usual)

    def _choose_feature(self, column: int) -> None:
        self._column = column
        self.show_picture(self._picture)

    def _slide(self, stop: int) -> None:
        assert self._picture
        source = self._picture.analysis.design.encoding.inputs[self._index]
        low, high = self._picture.sample.spans[self._index]
        value = source.levels[stop] if source.levels else significant(low + (high - low) * stop / _STOPS, 15)
        self.held.emit(self._picture.sample.keys[self._index], value)

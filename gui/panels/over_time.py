"""The switch to a model over time, with its horizon and its holidays."""

from PySide6.QtCore import QLocale, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QVBoxLayout, QWidget

from engine.data.calendar.holidays import countries, suggested_country
from engine.data.calendar.periods import Calendar, count_of
from engine.data.period_layout import on_periods
from engine.model.default_model import can_be_series, switched_to_time, time_columns
from engine.model.editing import switched_from_time
from engine.model.spec import MOST_PERIODS
from engine.text.translation import _, language
from engine.worker import JobLane
from gui.state.session import Session
from gui.widgets.controls import Choice, SpinBox, label, row_of

_ROWS_LOOKED_AT = 2000
"""To tell whether a column holds years."""


class TimeControls(QWidget):
    """Hidden where the rows cannot be a series."""

    reshape_wanted = Signal()
    """The periods have yet to be made into dated rows."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document, self._lane = session, session.document, JobLane(self)
        self._candidates: dict[int, str] = {}
        self._countries: dict[str, str] = {}
        self._calendar: Calendar | None = None
        self.switch, self.column = QCheckBox(_("Forecast over time")), Choice(_("Time column"))
        self.switch.setObjectName("over_time")
        self.switch.setToolTip(_("Find the trend and the seasons, and carry them into the future."))
        self.periods, self._unit = SpinBox(minimum=0, maximum=MOST_PERIODS), label(wrap=False)
        self.periods.setAccessibleName(_("Periods to forecast"))
        self.periods.setKeyboardTracking(False)
        self.holidays = Choice(_("Public holidays"))
        self._horizon = row_of(label(_("Ahead"), wrap=False), self.periods, self._unit)
        self._holidays = row_of(label(_("Public holidays"), wrap=False), self.holidays, stretch=False)
        self.holidays.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for row in (row_of(self.switch, self.column, stretch=False), self._horizon, self._holidays):
            layout.addWidget(row)
        self.switch.clicked.connect(self._switch)
        self.column.chosen.connect(self._use)
        self.periods.valueChanged.connect(lambda periods: self._document.change_model(periods=periods))
        self.holidays.chosen.connect(lambda country: self._document.change_model(holidays=country))
        self._document.changed.connect(self._show)
        session.analysed.connect(self._follow_analysis)
        self.hide()

    def _switch(self, wanted: bool) -> None:
        spec, analysis = self._document.spec, self._session.snapshot.current
        table = self._document.table
        if wanted and not table.reshaping and any(on_periods(table)):
            self.switch.setChecked(False)
            self.reshape_wanted.emit()
        elif wanted:
            regular = analysis.regular_dates if analysis else None
            self._use(next(iter(self._candidates)) if regular is None else regular.id)
        elif spec.time is not None:
            self._document.set_model(switched_from_time(table, spec))

    def _use(self, column: int) -> None:
        self._document.set_model(switched_to_time(self._document.table, self._document.spec, column))

    def _follow_analysis(self) -> None:
        analysis = self._session.snapshot.current
        self._calendar = analysis.series.calendar if analysis and analysis.series else None
        self._show()

    def _show(self) -> None:
        spec, analysis = self._document.spec, self._session.snapshot.current
        head = self._document.table.head(_ROWS_LOOKED_AT)
        columns = [
            column for column in time_columns(head, spec) if column.id == spec.time or can_be_series(head, column)
        ]
        self._candidates = {c.id: c.name for c in sorted(columns, key=lambda column: column.kind != "date")}
        self.setVisible(bool(columns) and spec.target is not None)
        self.switch.setChecked(spec.time is not None)
        self.column.offer(self._candidates)
        self.column.show_value(spec.time)
        self.column.setVisible(spec.time is not None and len(columns) > 1)
        calendar = None if spec.time is None else self._calendar
        self._horizon.setVisible(calendar is not None)
        by_day = calendar is not None and calendar.frequency in ("day", "week")
        self._holidays.setVisible(by_day or spec.holidays is not None)
        count = len(analysis.series.future) if spec.periods is None and analysis and analysis.series else spec.periods
        if calendar and count is not None:
            if count != self.periods.value():  # Else what is being typed would be lost.
                with QSignalBlocker(self.periods):
                    self.periods.setValue(count)
            self._unit.setText(_unit(calendar, count))
        if not self._holidays.isHidden():
            if not (self._countries or self._lane.busy):
                self._lane.start(countries, self._offer_countries, lambda _problem: None)
            self._offer_countries(self._countries)

    def _offer_countries(self, names: dict[str, str]) -> None:
        """The user's own comes first, by its own name."""
        self._countries, chosen = names, self._document.spec.holidays
        options: dict[str | None, str] = {None: _("none")}
        for place in (language(), QLocale.system().name()):
            if (own := suggested_country(place)) in names:
                options[own] = QLocale(place).nativeTerritoryName()
        others = sorted((names or ({chosen: chosen} if chosen else {})).items(), key=lambda country: country[1])
        self.holidays.offer(options | {code: name for code, name in others if code not in options})
        self.holidays.show_value(chosen)


def _unit(calendar: Calendar, count: int) -> str:
    """What follows the number."""
    if calendar.step > 1:
        return "× " + count_of(calendar.step, calendar.frequency)
    return calendar.length_of(count).replace(f"{count:,}", "").strip()

"""The model that a table suggests when the user has not said."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from engine.arrays import Flags
from engine.data.calendar.periods import Calendar
from engine.data.calendar.recognise import MOST_PERIODS, calendar_of, is_time
from engine.data.column import Column
from engine.data.computed_columns import tied_by_formulas
from engine.data.identifiers import identifier_of
from engine.data.parse.cells import unreadable
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.model.target import is_yes_or_no, with_target
from engine.problems import Refusal, Remedy
from engine.text.format import listing
from engine.text.translation import N_, _

_REASONS = {
    "text": N_("text"),
    "date": N_("dates"),
    "counter": N_("a row counter"),
    "id": N_("ids"),
    "postcode": N_("postcodes"),
    "code": N_("codes"),
    "quality_flag": N_("quality flags"),
    "result": N_("results of an earlier fit"),
    "hidden": N_("hidden in the sheet"),
    "index": N_("the DataFrame's index"),
}
"""By a column's role, kind or identifier."""
_FIRST_ROWS = 1000
_STANDARDS_CORRELATION = 0.95


def passed_over(table: Table, spec: ModelSpec) -> dict[int, str]:
    """The ids of the columns that a default model would not use beside this one's target, each with the reason."""
    reasons = _unusable(table)
    if (target := table.find(spec.target)) is not None and target.kind == "text":
        del reasons[target.id]
    return unknown_beforehand(table, spec) | reasons


def unknown_beforehand(table: Table, spec: ModelSpec) -> dict[int, str]:
    """Of those, the ones that a new row would lack as long as it lacks the target."""
    if (target := table.find(spec.target)) is None:
        return {}
    tied = tied_by_formulas(table, target.name)
    blank: list[Column] = []
    if not target.present[-2:].any():
        usable = _candidates(table, _unusable(table), {spec.weights, spec.exposure, spec.cluster})
        blank = _blank_at_the_end(table, usable)
    return {c.id: _("blank in the rows to forecast") for c in blank if target in blank and c != target} | {
        column.id: _("tied to the target by a formula") for column in table.columns if column.name in tied
    }


def no_measurement(table: Table, column: Column) -> str | None:
    """What a column holds if it only labels the rows, or is otherwise no data."""
    what = column.role if column.role != "data" else identifier_of(table, column) if column.kind == "number" else None
    return None if what is None else _(_REASONS[what])


def target_reason(table: Table, spec: ModelSpec) -> str | None:
    """Why the default target is this model's, where it is not simply the last usable column."""
    if (target := table.find(spec.target)) is None or target.present[-2:].any():
        return None
    candidates = _candidates(table, _unusable(table), {spec.weights, spec.exposure, spec.cluster})
    first = next(filter(varies, _blank_at_the_end(table, candidates)), None)
    if first is None or first.id != spec.target:
        return None
    message = _(
        "“{name}” is the default target, as the first column that is blank in just the last rows ({count:,} of them). "
        "If those are not rows to forecast, choose another target."
    )
    return message.format(name=first.name, count=len(table) - _length(first.present))


def choose_model(
    table: Table,
    target: str | None = None,
    features: Sequence[str] | None = None,
    weights: str | None = None,
    exposure: str | None = None,
    cluster: str | None = None,
    time: str | None = None,
) -> ModelSpec:
    """The named columns, and for the rest those of the rule in docs/models.md."""
    roles = [None if name is None else table.named(name).id for name in (weights, exposure, cluster, time)]
    weighing, exposed, clusters, dated = roles
    named = None if features is None else [table.named(name).id for name in dict.fromkeys(features)]
    if target is None:
        taken = {*roles, *(named or ())}
        column = _default_target(table, _candidates(table, _unusable(table), taken))
    else:
        column = table.named(target).id
    spec = ModelSpec() if column is None else with_target(table, ModelSpec(), column)
    spec = replace(spec, weights=weighing, exposure=exposed, cluster=clusters)
    if dated is not None:
        return spec.using(named or ()).over_time(dated)
    spec = spec.using(default_features(table, spec) if named is None else named)
    plain = named is None and spec == ModelSpec(spec.target) and column is not None
    if plain and table.column(column or 0).kind == "number" and (dates := _date_columns(table, spec)):
        return as_model_over_time(table, spec, ((len(dates) > 1 and regular_dates(table, spec)) or dates[0]).id)
    return spec


def _date_columns(table: Table, spec: ModelSpec) -> list[Column]:
    dates = (column for column in table.columns if column.kind == "date" and column.role in ("data", "index"))
    return [column for column in dates if column.count and column.id != spec.target]


def time_columns(table: Table, spec: ModelSpec) -> list[Column]:
    """Those that could be the model's time."""
    numbers = (c for c in table.columns if c.kind == "number" and not (c.values[:1] < 1000).any())  # Quick to test.
    years = [c for c in numbers if is_time(c) and 1000 <= np.nanmin(c.values) <= np.nanmax(c.values) <= 2200]
    dates = [c for c in table.columns if c.kind == "date" and c.count]
    ids = {column.id for column in (*years, *dates)} - {spec.target}
    return [column for column in table.columns if column.id in ids or column.id == spec.time]


def can_be_series(table: Table, time: Column) -> bool:
    """Dates can be totalled by period. A year needs one row, or as many as most years have, such as one for each shop.

    That leaves out years that only describe a row, such as the year in which a house was built.
    """
    if time.kind == "date":
        return True
    rows_per_year = np.unique(time.values[time.present & table.included], return_counts=True)[1]
    if len(rows_per_year) >= 0.9 * rows_per_year.sum():
        return True
    return bool(np.bincount(rows_per_year)[2:].max() > len(rows_per_year) / 2)


def regular_dates(table: Table, spec: ModelSpec) -> Column | None:
    """The first column of dates that gives each known target a period of its own."""
    for column in _date_columns(table, spec):
        # Rising dates cannot repeat, so the first rows are enough to judge them by.
        rising = _FIRST_ROWS < len(table) <= MOST_PERIODS and (np.diff(column.values) >= 1).all()
        if (rising and _calendar(table.head(_FIRST_ROWS), spec, column.id)) or _calendar(table, spec, column.id):
            return column
    return None


def _calendar(table: Table, spec: ModelSpec, time: int) -> Calendar | None:
    target = table.find(spec.target)
    if target is None or target.kind != "number" or target.count > MOST_PERIODS or table.column(time).doubt:
        return None
    known = table.active & target.present
    first = table.column(time).values[:_FIRST_ROWS][known[:_FIRST_ROWS]]
    if len(np.unique(first, equal_nan=False)) < len(first):  # That settles it at once for most tables.
        return None
    try:
        return calendar_of(table, time, known)
    except Refusal:
        return None


def as_model_over_time(table: Table, spec: ModelSpec, time: int) -> ModelSpec:
    """With its features, and the usual horizon unless it has one, or the table has rows to forecast."""
    spec, dates = spec.over_time(time), table.column(time).values
    if spec.periods is not None or spec.target is None or not (calendar := _calendar(table, spec, time)):
        return spec
    last = np.nanmax(dates[table.active & table.column(spec.target).present])
    has_future = (table.active & ~table.column(spec.target).filled & (dates > last)).any()
    return spec if has_future else replace(spec, periods=usual_horizon(calendar))


def switched_to_time(table: Table, spec: ModelSpec, time: int) -> ModelSpec:
    """In one click to a forecast: features that nobody chose, and that have no future values, would prevent one."""
    dated = as_model_over_time(table, spec, time)
    unchosen = spec.time is None and spec.parts == list(map(Feature, default_features(table, spec)))
    return dated.with_parts(()) if unchosen and dated.periods else dated


def usual_horizon(calendar: Calendar) -> int:
    """Four weeks of days, thirteen weeks, a year of months or quarters, or three years."""
    periods = {"day": 4 * (7 - len(calendar.closed)), "week": 13, "month": 12, "quarter": 4, "year": 3}
    return max(1, periods[calendar.frequency] // calendar.step)


def default_features(table: Table, spec: ModelSpec) -> list[int]:
    taken = {*passed_over(table, spec), spec.target, spec.weights, spec.exposure, spec.cluster, spec.time}
    return [column.id for column in table.columns if column.id not in taken]


def settled_model(table: Table) -> ModelSpec | None:
    """The default model, if it has a target, and a feature or a calendar."""
    spec = choose_model(table)
    dated = spec.time is not None and (spec.periods or _calendar(table, spec, spec.time))
    return spec if spec.target is not None and (spec.features or dated) else None


def complete_choice(table: Table, spec: ModelSpec) -> ModelSpec:
    """The same model, refused if the defaults found it no target or no feature."""
    if not any(column.count for column in table.columns):
        raise Refusal("no_data", _("The table has no data yet."))
    if spec.target is None:
        if spec.time is not None:  # Equal receipts vary once they are totalled, so the dates are asked about first.
            calendar_of(table, spec.time, table.active)
        message = _("No column holds numbers that vary, so there is nothing to predict yet.")
        raise Refusal("no_target", message + _numbers_passed_over(table, spec))
    if not spec.features and spec.time is None:
        target = table.column(spec.target)
        others = [column for column in table.columns if column.count and column.id not in spec.columns]

        def likely_first(column: Column) -> tuple[bool, ...]:
            """The concentrations of a few standards above many samples are passed over as mostly empty."""
            standards = column.kind == "number" and column.count < target.count and _awaits_forecasts(column)
            return not standards, column.kind != "date", column.kind != "text"

        remedies = tuple(
            Remedy(_("Use “{name}”").format(name=column.name), spec.adding(column.id))
            for column in sorted(others, key=likely_first)[:2]
        )
        if known := standards_column(table, spec):
            remedies = (Remedy(_("Use as a Calibration"), spec.adding(known.id)),)
        message = _("There is no other numeric column to predict “{name}” from. Add one, or name the features.")
        raise Refusal(
            "no_features",
            message.format(name=target.name) + _numbers_passed_over(table, spec),
            (target.name,),
            remedies,
        )
    return spec


def standards_column(table: Table, spec: ModelSpec) -> Column | None:
    """The concentrations, where the table is a calibration with samples and the target is its reading.

    They are the only other measurement, follow the target closely, and are blank in most of its rows or the last two.
    """
    if (target := table.find(spec.target)) is None or target.kind != "number" or spec.family != "linear":
        return None
    numbers = (c for c in table.columns if c.kind == "number" and c.count and c.id not in (target.id, spec.weights))
    others = (c for c in numbers if not c.formula and not no_measurement(table, c) and varies(c))
    if (column := next(others, None)) is None or next(others, None):
        return None
    rows = np.flatnonzero(table.active & target.present)
    known = rows[column.present[rows]]
    if len(known) < 3 or (2 * len(known) >= len(rows) and column.filled[rows[-2:]].any()):
        return None
    with np.errstate(all="ignore"):
        correlation = np.corrcoef(column.values[known], target.values[known])[0, 1]
    return column if abs(correlation) >= _STANDARDS_CORRELATION else None


def _numbers_passed_over(table: Table, spec: ModelSpec) -> str:
    reasons = passed_over(table, spec)
    numbers = [c for c in table.columns if c.kind == "number" and c.count and c.id in reasons and c.id != spec.target]
    names = listing([f"{column.name} ({reasons[column.id]})" for column in numbers])
    return names and " " + _("Passed over: {names}").format(names=names)


def _unusable(table: Table) -> dict[int, str]:
    reasons, numeric = {}, []
    for column in table.columns:
        if reason := no_measurement(table, column):
            reasons[column.id] = reason
        elif column.kind != "number":
            reasons[column.id] = _(_REASONS[column.kind])
        else:
            numeric.append(column)
    rows = max([1, *(column.count for column in table.columns if column.kind != "text")])
    for column in numeric:
        if not column.doubt and 2 * column.count < rows and not (column is numeric[-1] and _awaits_forecasts(column)):
            reasons[column.id] = _("mostly empty")
    return reasons


def _candidates(table: Table, unusable: Collection[int], taken: Collection[int | None]) -> list[Column]:
    """For the default target: the usable columns, and a last column of yes and no."""
    last = next((c for c in reversed(table.columns) if c.role == "data" and (c.kind == "text" or c.count)), None)
    answers = last.id if last is not None and is_yes_or_no(table, last) else None
    return [c for c in table.columns if c.id not in taken and (c.id not in unusable or c.id == answers)]


def _default_target(table: Table, usable: Sequence[Column]) -> int | None:
    candidates = chain(_blank_at_the_end(table, usable), reversed(usable))
    return next((column.id for column in candidates if varies(column)), None)


def _blank_at_the_end(table: Table, usable: Sequence[Column]) -> list[Column]:
    """If the last column that varies is filled to the end, those that are blank in just the last two or more rows."""
    short = [column for column in usable if not column.present[-2:].any()]
    last = next(filter(varies, reversed(usable)), None) if short else None
    if last is None:
        return []
    end = _length(last.present)
    if end < len(table) and any(column.filled[end:].any() for column in table.columns):
        return []
    known = ((column, column.present | unreadable(column)) for column in short)
    return [column for column, cells in known if np.count_nonzero(cells) == _length(cells) <= end - 2]


def _length(cells: Flags) -> int:
    """Up to the last that is set."""
    return len(cells) - int(cells[::-1].argmax())


def varies(column: Column) -> bool:
    """Texts come here only as yes and no."""
    return bool(column.doubt or column.kind == "text" or np.fmin.reduce(column.values) < np.fmax.reduce(column.values))


def _awaits_forecasts(column: Column) -> bool:
    """Known rows on top and blanks below are a target with many rows to predict, not an empty column."""
    return column.count >= 3 and bool(column.present[: column.count].all())

"""The edits that --time YEAR MONTH, --filter and --every make on opening."""

from __future__ import annotations

from typing import Any

from engine.data.calendar.questions import Total
from engine.data.table import Combining, Table
from engine.problems import Refusal
from engine.project.reshape_edits import edited_on_opening, reshape
from engine.project.shape_edits import keep_only
from engine.project.source import Opened
from engine.project.total_edits import total
from engine.text.option_names import with_options
from engine.text.translation import _


def in_requested_periods(opened: Opened, options: dict[str, Any]) -> Opened:
    names, table = options.get("time", ()), opened.project.table
    if len(names) > 2:
        raise Refusal(
            "not_time", with_options(_("The time (--time) is one column, or two: the year and the month or quarter."))
        )
    if len(names) == 2 and not (table.reshaping and table.reshaping.pair):
        opened = edited_on_opening(opened, *reshape(table, "dates", pair=[table.named(name) for name in names]))
    if rule := options.get("filter"):
        opened = edited_on_opening(opened, keep_only(opened.project.table, rule), [])
    table = opened.project.table
    if every := options.get("every"):
        time = table.columns[0].id if len(names) == 2 else table.named(names[0]).id if names else _project_time(opened)
        opened = edited_on_opening(opened, *total(opened.project, Total(time, every, _ways(table, options))))
    elif options.get("sum") or options.get("average"):
        raise Refusal("no_totals", with_options(_("--sum or --average needs --every.")))
    return opened


def _project_time(opened: Opened) -> int:
    if opened.reading or not opened.project.model or opened.project.model.time is None:
        raise Refusal("not_time", with_options(_("--every needs --time.")))
    return opened.project.model.time


def _ways(table: Table, options: dict[str, Any]) -> dict[int, Combining]:
    ways: tuple[Combining, ...] = ("sum", "average")
    return {table.named(name).id: way for way in ways for name in options.get(way, ())}

"""The output of `describe` and `fit`: as a JSON record, as plain text and as HTML."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from math import nan
from typing import Any

import msgspec
import numpy as np

from engine.data.column import KIND_NAMES, Column, plain_texts
from engine.data.table import Table
from engine.output.headline import what_is_predicted
from engine.output.records import Record
from engine.output.results import Results
from engine.output.sections import Part, parts_of, problems_of, record_of
from engine.output.table_formats import as_titled_html
from engine.problems import Problem
from engine.text.result_table import Cell, ResultTable, aligned, printable
from engine.text.terminal import spelled
from engine.text.translation import _


@dataclass(frozen=True)
class Description:
    table: Table
    problems: Sequence[Problem]

    def record(self) -> Record:
        columns = [_column_record(column) for column in self.table.columns]
        return {"rows": len(self.table), "columns": columns, "problems": _problem_records(self.problems)}

    def parts(self) -> Iterator[Part]:
        rows: list[list[Cell]] = []
        for column in self.table.columns:
            record = _column_record(column)
            figures: list[Any] = [record["mean"], record["min"], record["max"]]
            if column.kind == "date" and column.count and not column.doubt:
                figures = plain_texts(np.floor(figures), "date", column.convention).to_list()
            rows.append([column.name, _(KIND_NAMES[column.kind]), column.count, record["missing"], *figures])
        yield _("Rows: {count:,}").format(count=len(self.table))
        yield ResultTable([_("column"), _("type"), _("count"), _("missing"), _("mean"), _("min"), _("max")], rows)


class Outcome(Results):
    """Every section that applies, under the equation."""

    @cached_property
    def problems(self) -> list[Problem]:
        return problems_of(self)

    def record(self) -> Record:
        return record_of(self) | {"problems": _problem_records(self.problems)}

    def parts(self) -> list[Part]:
        """The equation of a model over time is not its forecast, so that one starts with a sentence."""
        analysis = self.analysis
        return [
            what_is_predicted(analysis) if analysis.series else analysis.equation(self.fit, most=12),
            *parts_of(self),
        ]


def as_text(answer: Description | Outcome, encoding: str = "utf-8", omit: Collection[str] = ()) -> str:
    """Aligned tables, then the problems whose codes are not in `omit`. What the encoding lacks is spelled in ASCII."""
    parts = [aligned(part, encoding) if isinstance(part, ResultTable) else printable(part) for part in answer.parts()]
    parts.append(
        "\n".join(f"• {printable(problem.message)}" for problem in answer.problems if problem.code not in omit)
    )
    return "\n\n".join(spelled(part, encoding) for part in parts if part)


def as_json(answer: Description | Outcome) -> bytes:
    """msgspec writes null for NaN and infinity, and hands NumPy's scalars to the hook."""
    return msgspec.json.encode(answer.record(), enc_hook=np.generic.item)


def as_html(answer: Description | Outcome) -> str:
    """The same as a fragment of HTML, for a notebook."""
    parts = [*answer.parts(), *(problem.message for problem in answer.problems)]
    return "\n".join(f"<p>{escape(part)}</p>" if isinstance(part, str) else as_titled_html(part) for part in parts)


def _column_record(column: Column) -> Record:
    values = (
        column.values[column.present]
        if column.kind != "text" and column.count and not column.doubt
        else np.array([nan])
    )
    with np.errstate(over="ignore"):
        mean = values.mean()
    return {
        "name": column.name,
        "type": column.kind,
        "count": column.count,
        "missing": len(column) - column.count,
        "mean": mean,
        "min": values.min(),
        "max": values.max(),
    }


def _problem_records(problems: Sequence[Problem]) -> list[Record]:
    return [{"code": problem.code, "message": problem.message, "columns": problem.columns} for problem in problems]

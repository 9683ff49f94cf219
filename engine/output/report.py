"""The report, as one HTML page with nothing outside it. It keeps to what Qt can also lay out as a PDF."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from html import escape

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.coach import verdict, with_origin
from engine.analysis.comparison import Comparison
from engine.analysis.findings import all_clear, findings, unused_dates
from engine.descent.races import entrant_name
from engine.descent.run import Run
from engine.model.default_model import passed_over
from engine.output import result_tables
from engine.output.table_formats import as_html
from engine.text.format import listing
from engine.text.result_table import ResultTable
from engine.text.translation import _, language

WIDTH = 680
_MOST_FORECASTS = 500
_TERMS_ACROSS = 4
_STYLE = f"""
body {{ font-family: sans-serif; color: #1f2328; background: #fff; }}
main {{ max-width: {WIDTH + 80}px; margin-left: auto; margin-right: auto; }}
h2 {{ margin-top: 22px; }} h3 {{ margin: 14px 0 4px 0; font-size: medium; }}
table {{ border-collapse: collapse; margin-bottom: 14px; }} th {{ background: #eef1f4; }}
td, th {{ padding: 3px 7px; border-bottom: 1px solid #dfe3e8; }} .quiet {{ color: #636c76; }}
"""


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: int
    height: int
    caption: str


@dataclass(frozen=True)
class Report:
    name: str
    """Of the data's file, without its folder."""
    analysis: Analysis
    reading_notes: Sequence[str]
    run: Run | None
    scene: Picture | None
    cost: Picture | None
    residuals: Picture
    comparison: Comparison | None = None
    with_path: bool = False
    abridged: Callable[[ResultTable], ResultTable] = lambda table: table
    """Given each table in turn, it says how much of it to write."""

    def html(self) -> str:
        sections = self._model, self._data, self._forecasts, self._statistics, self._diagnostics, self._descent
        title = escape(_("Regression report: {name}").format(name=self.name))
        return "\n".join(
            [
                f'<!DOCTYPE html>\n<html lang="{language()}"><head><meta charset="utf-8">',
                '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
                "style-src 'unsafe-inline'\">",
                f"<title>{title}</title><style>{_STYLE}</style></head><body><main><h1>{title}</h1>",
                _paragraph(_("Made with Planefit on {date}.").format(date=date.today().isoformat()), "quiet"),
                *(part for section in sections for part in section()),
                "</main></body></html>\n",
            ]
        )

    def _model(self) -> Iterator[str]:
        analysis = self.analysis
        yield _heading(_("The model"))
        yield f"<p><b>{escape(analysis.equation(analysis.fit, most=60))}</b></p>"
        yield from (_paragraph(note, "quiet") for note in result_tables.term_notes(analysis))
        yield _bullets([problem.message for problem in findings(analysis) or [all_clear(analysis)]])
        missing = _("The 3D picture is left out, because OpenGL is not available here.")
        yield _figure(self.scene) if self.scene else _paragraph(missing, "quiet")

    def _data(self) -> Iterator[str]:
        analysis, table = self.analysis, self.analysis.table
        yield _heading(_("The data"))
        source = _("From “{name}”. The fit uses {used:,} of the table's {rows:,} rows.")
        notes = [source.format(name=self.name, used=analysis.fit.count, rows=len(table))]
        if count := len(analysis.forecasts.rows):
            notes.append(_("Rows with a blank target, to be forecast: {count:,}").format(count=count))
        notes += [*self.reading_notes, *(problem.message for problem in (*analysis.problems, *unused_dates(analysis)))]
        if len(aside := np.flatnonzero(~table.active)):
            notes.append(_("Excluded rows: {rows}").format(rows=listing(aside + 1, most=20)))
        notes += [_("Rows are used only where {condition}").format(condition=table.filter)] * bool(table.filter)
        notes += [f"{column.name} = {column.formula}" for column in table.columns if column.formula]
        reasons = passed_over(table)
        unused = [
            c.name + (f" ({reasons[c.id]})" if c.id in reasons else "")
            for c in table.columns
            if c.id not in analysis.spec.columns
        ]
        notes += [_("Passed over: {names}").format(names=listing(unused, most=20))] * bool(unused)
        yield _bullets(notes)

    def _forecasts(self) -> Iterator[str]:
        if count := len(self.analysis.forecasts.rows):
            yield _heading(_("Forecasts"))
            yield self._table(result_tables.forecast_table(self.analysis, _MOST_FORECASTS))
            rows = self.analysis.forecasts.rows[:_MOST_FORECASTS]
            features = [self.analysis.table.column(feature.column) for feature in self.analysis.spec.features[:8]]
            cells = zip(map(str, rows + 1), *(column.take(rows).texts() for column in features), strict=True)
            yield self._table(
                ResultTable([_("row"), *(column.name for column in features)], list(cells), _("Their features"))
            )
            if count > _MOST_FORECASTS:
                shortened = _("The first {shown} of {count:,} rows.").format(shown=_MOST_FORECASTS, count=count)
                yield _paragraph(shortened, "quiet")

    def _statistics(self) -> Iterator[str]:
        analysis = self.analysis
        yield _heading(_("Statistics"), new_page=True)
        yield self._table(result_tables.coefficient_table(analysis))
        if undefined := analysis.inference.undefined:
            yield _paragraph(undefined.message, "quiet")
        yield self._table(result_tables.fit_table(analysis))
        if analysis.fit.penalty == "none":
            yield self._table(result_tables.anova_table(analysis))
        if self.comparison:
            yield self._table(result_tables.comparison_table(self.comparison))
            yield from (_paragraph(note, "quiet") for note in result_tables.comparison_notes(self.comparison))
        if self.with_path:
            yield from self._path()

    def _path(self) -> Iterator[str]:
        """Every fifth strength and the best, in narrow tables, two to a page."""
        path = self.analysis.path
        table, best = result_tables.path_table(self.analysis, path), path.validated_rmse.argmin()
        lines = [table.header, *(row for index, row in enumerate(table.rows) if index % 5 == 0 or index == best)]
        for index, start in enumerate(range(2, len(table.header), _TERMS_ACROSS)):
            if index % 2 == 0:
                yield _heading(table.title, new_page=True)
            header, *rows = ([*line[:2], *line[start : start + _TERMS_ACROSS]] for line in lines)
            yield as_html(self.abridged(ResultTable(list(map(str, header)), rows)))

    def _diagnostics(self) -> Iterator[str]:
        yield _heading(_("Diagnostics"), new_page=True)
        yield _figure(self.residuals)
        yield self._table(result_tables.residual_test_table(self.analysis))
        yield self._table(result_tables.vif_table(self.analysis))

    def _descent(self) -> Iterator[str]:
        if self.run and self.cost:
            yield _heading(_("Descent"), new_page=True)
            going = _("It had reached step {step:,} when this report was made.").format(step=self.run.step)
            going = with_origin(going, self.run)
            yield _bullets([entrant_name(self.run.setup), verdict(self.run).message if self.run.status else going])
            yield _figure(self.cost)

    def _table(self, table: ResultTable) -> str:
        return f"<h3>{escape(table.title)}</h3>\n{as_html(self.abridged(table))}" if table.rows else ""


def _heading(text: str, new_page: bool = False) -> str:
    """Qt cannot keep a heading with its table, so the long sections each start a page."""
    return f'<h2 style="page-break-before: {"always" if new_page else "auto"}">{escape(text)}</h2>'


def _paragraph(text: str, style: str) -> str:
    return f'<p class="{style}">{escape(text)}</p>'


def _bullets(texts: Sequence[str]) -> str:
    return "<ul>{}</ul>".format("".join(f"<li>{escape(text)}</li>" for text in texts))


def _figure(picture: Picture) -> str:
    source, text = b64encode(picture.png).decode(), escape(picture.caption)
    image = f'<img src="data:image/png;base64,{source}" width="{picture.width}" height="{picture.height}" alt="{text}">'
    return f'<p>{image}<br><span class="quiet">{text}</span></p>'

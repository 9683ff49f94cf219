"""The report, as one self-contained HTML page, in the subset of HTML that Qt can also lay out as a PDF."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from html import escape
from itertools import takewhile

from engine.analysis.analysis import Analysis
from engine.analysis.coach import verdict, with_origin
from engine.analysis.comparison import Comparison
from engine.descent.races import entrant_name
from engine.descent.run import Run
from engine.output.results import Results
from engine.output.sections import Group, parts_of, problems_of
from engine.output.table_formats import as_html, as_titled_html
from engine.project.second_file import SecondFile
from engine.text.result_table import ResultTable
from engine.text.translation import _, language

WIDTH = 680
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
    second: SecondFile | None = None
    abridged: Callable[[ResultTable], ResultTable] = lambda table: table
    """Called with each table in turn; returns the part of it to write."""

    def html(self) -> str:
        pages = self._model, self._data, self._forecasts, self._statistics, self._diagnostics, self._descent
        title = escape(_("Regression report: {name}").format(name=self.name))
        return "\n".join(
            [
                f'<!DOCTYPE html>\n<html lang="{language()}"><head><meta charset="utf-8">',
                '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
                "style-src 'unsafe-inline'\">",
                f"<title>{title}</title><style>{_STYLE}</style></head><body><main><h1>{title}</h1>",
                _paragraph(_("Made with Planefit on {date}.").format(date=date.today().isoformat()), "quiet"),
                *(part for page in pages for part in page()),
                "</main></body></html>\n",
            ]
        )

    @cached_property
    def _results(self) -> Results:
        return Results(
            self.analysis,
            comparison=self.comparison,
            with_diagnostics=True,
            with_path=self.with_path,
            layout="paged",
            second=self.second,
        )

    def _model(self) -> Iterator[str]:
        yield _heading(_("The model"))
        yield f"<p><b>{escape(self.analysis.equation(self.analysis.fit, most=60))}</b></p>"
        yield from self._sections("findings")
        yield from self._sections("effects")
        missing = _("The 3D picture is left out, because OpenGL is not available here.")
        yield _figure(self.scene) if self.scene else _paragraph(missing, "quiet")

    def _data(self) -> Iterator[str]:
        analysis = self.analysis
        yield _heading(_("The data"))
        source = _("From “{name}”. The fit uses {used:,} of the table's {rows:,} rows.")
        notes = [source.format(name=self.name, used=analysis.fit.count, rows=len(analysis.table))]
        if count := len(analysis.forecasts.rows):
            notes.append(_("Rows with a blank target, to be forecast: {count:,}").format(count=count))
        yield from self._sections("data", bullets=[*notes, *self.reading_notes])

    def _forecasts(self) -> Iterator[str]:
        if sections := list(self._sections("predict")):
            yield _heading(_("Forecasts"))
            yield from sections

    def _statistics(self) -> Iterator[str]:
        yield _heading(_("Statistics"), new_page=True)
        yield from self._sections("explain", "compare")

    def _diagnostics(self) -> Iterator[str]:
        yield _heading(_("Diagnostics"), new_page=True)
        yield _figure(self.residuals)
        yield from self._sections("check")

    def _descent(self) -> Iterator[str]:
        if self.run and self.cost:
            yield _heading(_("Descent"), new_page=True)
            progress = _("It had reached step {step:,} when this report was made.").format(step=self.run.step)
            progress = with_origin(progress, self.run)
            yield _bullets([entrant_name(self.run.setup), verdict(self.run).message if self.run.status else progress])
            yield _figure(self.cost)

    def _sections(self, *groups: Group, bullets: Sequence[str] = ()) -> Iterator[str]:
        """A list of `bullets`, the groups' problems and the notes before any table; then the tables and their notes."""
        parts = parts_of(self._results, *groups)
        leading = [str(note) for note in takewhile(lambda part: isinstance(part, str), parts)]
        if bullets := [*bullets, *(problem.message for problem in problems_of(self._results, *groups)), *leading]:
            yield _bullets(bullets)
        for part in parts[len(leading) :]:
            yield _paragraph(part, "quiet") if isinstance(part, str) else self._table(part)

    def _table(self, table: ResultTable) -> str:
        if not table.rows:
            return ""
        table = self.abridged(table)
        return (
            f"{_heading(table.title, new_page=True)}\n{as_html(table)}" if table.starts_page else as_titled_html(table)
        )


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

"""The table for LaTeX, Word and the web. Users' text is escaped in each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from html import escape
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from engine.atomic_write import replacing
from engine.output.paper.table import PaperTable, Row
from engine.output.table_formats import latex_text
from engine.problems import Refusal
from engine.text.result_table import DecimalAligned, printable
from engine.text.translation import _

_OFFICE = "http://schemas.openxmlformats.org"
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_PACKAGE = {
    "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Override PartName="/word/document.xml" '
    'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_OFFICE}/package/2006/relationships"><Relationship Id="rId1" '
    f'Type="{_OFFICE}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>',
}
_TEXT_WIDTH = 9000
"""In twentieths of a point."""
_FONT, _POINTS = "Times New Roman", 10
_EMS = {".": 0.25, ",": 0.25, "(": 0.333, ")": 0.333, "−": 0.564}
"""Widths in that font. A digit or a star is half an em."""


def as_latex(table: PaperTable) -> str:
    """A tabular and its notes. They need no package."""

    def cell(text: str) -> str:
        """A model has two columns, which meet at the decimal point."""
        if not isinstance(text, DecimalAligned):
            return rf"\multicolumn{{2}}{{c}}{{{latex_text(text)}}}"
        stars = "*" * text.count("*")
        return "&".join(latex_text(half.rstrip("*")) for half in text.halves) + (f"$^{{{stars}}}$" if stars else "")

    lines = [rf"\begin{{tabular}}{{l*{{{len(table.head[0]) - 1}}}{{r@{{}}l}}}}", r"\hline"]
    for row, ruled in _ruled(table):
        lines += [" & ".join([latex_text(row[0]), *map(cell, row[1:])]) + r" \\", *[r"\hline"] * ruled]
    return "\n".join([*lines, r"\end{tabular}", "", rf"{{\footnotesize {latex_text(' '.join(table.notes))}\par}}", ""])


def as_web_page(table: PaperTable) -> str:
    """Word keeps its rules when it is pasted, and a spreadsheet takes every cell as text."""

    def paragraph(text: str) -> str:
        left, right = _margins(text)
        style = f"margin:0 {right:.1f}pt 0 {left:.1f}pt;font-family:'{_FONT}',serif;font-size:{_POINTS}pt"
        return f'<p style="{style}">{_markup(text)}</p>'

    lines, rule = [], "1pt solid black"
    for index, (row, ruled) in enumerate(_ruled(table)):
        style = "padding:1pt 8pt;mso-number-format:'\\@'" + f";border-top:{rule}" * (not index)
        style += f";border-bottom:{rule}" * ruled
        cells = (
            f'<td align="{"center" if column else "left"}" sdnum="1033;0;@" style="{style}">{paragraph(text)}</td>'
            for column, text in enumerate(row)
        )
        lines.append(f"<tr>{''.join(cells)}</tr>")
    opening = '<!DOCTYPE html><html><meta charset="utf-8"><body><table style="border-collapse:collapse">'
    return "\n".join([opening, *lines, f"</table><p><small>{_markup(' '.join(table.notes))}</small></p></body></html>"])


def as_word(table: PaperTable) -> bytes:
    count = len(table.head[0])
    widths = [_TEXT_WIDTH * share // (2 * count + 1) for share in (3, *[2] * (count - 1))]

    def paragraph(text: str, side: str = "left", points: int = _POINTS) -> str:
        font = f'<w:rFonts w:ascii="{_FONT}" w:hAnsi="{_FONT}"/><w:sz w:val="{2 * points}"/>'
        indent = '<w:ind w:left="{}" w:right="{}"/>'.format(*(round(20 * margin) for margin in _margins(text)))
        run = f'<w:r><w:rPr>{font}</w:rPr><w:t xml:space="preserve">{_markup(text)}</w:t></w:r>'
        return f'<w:p><w:pPr><w:spacing w:before="20" w:after="20"/>{indent}<w:jc w:val="{side}"/></w:pPr>{run}</w:p>'

    rows = []
    for index, (row, ruled) in enumerate(_ruled(table)):
        rules = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in ["top"] * (not index) + ["bottom"] * ruled)
        cells = (
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/><w:tcBorders>{rules}</w:tcBorders></w:tcPr>'
            f"{paragraph(text, 'center' if column else 'left')}</w:tc>"
            for column, (text, width) in enumerate(zip(row, widths, strict=True))
        )
        rows.append(f"<w:tr>{''.join(cells)}</w:tr>")
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    document = (
        f'<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main"><w:body><w:tbl>'
        f'<w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{"".join(rows)}'
        f"</w:tbl>{paragraph(' '.join(table.notes), points=9)}</w:body></w:document>"
    )
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as package:
        for name, text in (_PACKAGE | {"word/document.xml": document}).items():
            package.writestr(name, _XML + text)
    return content.getvalue()


FORMATS: dict[str, Callable[[PaperTable], bytes]] = {
    ".docx": as_word,
    ".tex": lambda table: as_latex(table).encode(),
    ".html": lambda table: as_web_page(table).encode(),
}


def save_table(table: PaperTable, path: Path) -> None:
    if not (write := FORMATS.get(path.suffix.lower())):
        raise Refusal("not_saved", _("The table of models is saved as a .docx, .tex or .html file."))
    with replacing(path) as file:
        file.write(write(table))


def _ruled(table: PaperTable) -> Iterator[tuple[Row, bool]]:
    """Each row, and whether a rule runs under it."""
    for block in (table.head, table.body, table.foot):
        yield from ((row, index == len(block)) for index, row in enumerate(block, 1))


def _margins(text: str) -> list[float]:
    """In points, on its left and right: they line up a centred figure at the decimal point."""

    def width(half: str) -> float:
        return _POINTS * sum(_EMS.get(char, 0.5) for char in half)

    return [text.margin(side, width) if isinstance(text, DecimalAligned) else 0 for side in (0, 1)]


def _markup(text: str) -> str:
    """XML allows neither control characters nor U+FFFE and U+FFFF."""
    return escape(re.sub("[\ufffe\uffff]", " ", printable(text)))

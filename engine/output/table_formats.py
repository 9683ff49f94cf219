"""A table of results for a spreadsheet, a word processor, Markdown or LaTeX. Each escapes the text of its cells."""

import re
from html import escape
from math import isfinite

from engine.data.column import as_texts
from engine.data.formula_escape import escape_formulas
from engine.text.result_table import Cell, PValue, ResultTable, cell_text, printable

_LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
    "]": "{]}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "*": "{*}",
    "—": "---",
    "–": "--",
    "−": "$-$",
    "×": r"$\times$",
    "★": r"$\star$",
    "≠": r"$\neq$",
    "…": r"\ldots{}",
    "⚠": "!",
    "α": r"$\alpha$",
    "β": r"$\beta$",
    "λ": r"$\lambda$",
    "θ": r"$\theta$",
    **{char: f"$^{digit}$" for digit, char in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}


def as_tabbed(table: ResultTable) -> str:
    """At full precision."""

    def text(cell: Cell) -> str:
        if not isinstance(cell, str):
            return cell_text(cell, 15) if isinstance(cell, PValue) and not cell else _in_full(cell)
        safe = str(escape_formulas(as_texts([printable(cell)]))[0] or "")
        return '"{}"'.format(safe.replace('"', '""')) if '"' in safe else safe

    return "".join("\t".join(map(text, row)) + "\n" for row in _rows(table))


def as_html(table: ResultTable, for_office: bool = False) -> str:
    """Word shows the cells as they are written; Excel takes a number from x:num, and Calc from sdval."""
    sides = ["right" if table.is_numeric(column) else "left" for column in range(len(table.header))]

    def cell(value: Cell, column: int, tag: str) -> str:
        text, attributes = escape(cell_text(value)), f' align="{sides[column]}"'
        if for_office and isinstance(value, str):
            attributes += ' sdnum="1033;0;@"' + " style=\"mso-number-format:'\\@'\""
        elif for_office:
            text = text.replace("−", "-").replace(",", "") if _in_full(value) else ""
            attributes += f' x:num="{_in_full(value)}" sdval="{_in_full(value)}" sdnum="1033;"' if text else ""
        return f"<{tag}{attributes}>{text}</{tag}>"

    tags = ["th"] * any(table.header) + ["td"] * len(table.rows)
    rows = (
        "".join(cell(value, k, tag) for k, value in enumerate(row)) for row, tag in zip(_rows(table), tags, strict=True)
    )
    lines = [f"<tr>{row}</tr>" for row in rows]
    if any(table.header):  # So that it repeats on every printed page.
        lines[0] = f"<thead>{lines[0]}</thead>"
    markup = "\n".join(['<table cellspacing="0" cellpadding="3">', *lines, "</table>"])
    office = '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><meta charset="utf-8"><body>{}</body></html>'
    return office.format(markup) if for_office else markup


def as_titled_html(table: ResultTable) -> str:
    return (f"<h3>{escape(table.title)}</h3>\n" if table.title else "") + as_html(table)


def as_markdown(table: ResultTable) -> str:
    def text(cell: Cell) -> str:
        return re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", printable(cell_text(cell)))

    rule = ["---", *["--:"] * (len(table.header) - 1)]
    return "".join(
        f"| {' | '.join(row)} |\n" for row in [map(text, table.header), rule, *(map(text, row) for row in table.rows)]
    )


def as_latex(table: ResultTable) -> str:
    def text(cell: Cell) -> str:
        written = printable(cell_text(cell))
        if isinstance(cell, str) or not isfinite(cell):
            return latex_text(written)
        return "${}$".format(re.sub(r"e(.*)", r"\\times 10^{\1}", written.replace("−", "-").replace(",", "{,}")))

    lines = [" & ".join(map(text, row)) + r" \\" for row in _rows(table)]
    lines[1:1] = [r"\hline"] * any(table.header)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}"
    return "\n".join([opening, r"\hline", *lines, r"\hline", r"\end{tabular}", ""])


def latex_text(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX)).replace("$$^", r"{}^")


def _rows(table: ResultTable) -> list[list[Cell]]:
    return [list(row) for row in [*[table.header] * any(table.header), *table.rows]]


def _in_full(number: Cell) -> str:
    return str(number) if isinstance(number, int) else repr(float(number)) if isfinite(float(number)) else ""

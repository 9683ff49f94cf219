"""Formulas with numbers in place, as the simple HTML that Qt's labels show. Callers escape users' names."""

from collections.abc import Iterable
from html import escape

from engine.text.format import figure

MOST_TERMS = 8


class Typesetter:
    def __init__(self, digits: int) -> None:
        self.digits = digits

    def number(self, value: float) -> str:
        return f"<nobr>{figure(value, self.digits).replace(',', '')}</nobr>"

    def factor(self, value: float) -> str:
        """For use after an operator."""
        return f"({self.number(value)})" if value < 0 else self.number(value)

    def result(self, value: float) -> str:
        return f"<b>{self.number(value)}</b>"


def heading(text: str) -> str:
    return f'<p style="margin: 12px 0 3px 0"><b>{escape(text)}</b></p>'


def line(markup: str) -> str:
    return f'<p style="margin: 3px 0 3px 26px; text-indent: -14px">{markup}</p>'


def remark(text: str) -> str:
    return f'<p style="margin: 3px 0 3px 12px"><small>{escape(text)}</small></p>'


def grid(rows: Iterable[Iterable[str]], style: str = "margin-left: 12px") -> str:
    body = "".join(
        "<tr>" + "".join(f'<td align="right">&nbsp;{cell}&nbsp;</td>' for cell in row) + "</tr>" for row in rows
    )
    return f'<table cellspacing="0" cellpadding="1" style="{style}">{body}</table>'


def matrix_equation(*parts: str | list[list[str]]) -> str:
    """Matrices in square brackets, and the signs that stand between them."""
    left, right = (
        '<td style="{}">&nbsp;</td>'.format(
            "".join(f"border-{edge}: 1px solid gray;" for edge in ("top", "bottom", side))
        )
        for side in ("left", "right")
    )
    cells = (
        f'<td valign="middle">&nbsp;{part}&nbsp;</td>'
        if isinstance(part, str)
        else f"{left}<td>{grid(part, '')}</td>{right}"
        for part in parts
    )
    return f'<table style="margin: 5px 0 5px 12px; border-collapse: collapse"><tr>{"".join(cells)}</tr></table>'

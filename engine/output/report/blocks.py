"""What a report is made of, and the report as one self-contained HTML page."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

from engine.output.table_formats import as_html
from engine.text.result_table import ResultTable
from engine.text.translation import language

WIDTH = 680
"""Of the text and the pictures, in CSS pixels."""
Style = Literal["title", "heading", "subheading", "body", "quiet"]


@dataclass(frozen=True)
class Text:
    text: str
    style: Style = "body"


@dataclass(frozen=True)
class Bullets:
    texts: Sequence[str]


@dataclass(frozen=True)
class Headline:
    """On a tinted panel."""

    text: str
    detail: str
    explanation: str


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: int
    height: int
    caption: str


Block = Text | Bullets | Headline | Picture | ResultTable

_TAGS: dict[Style, str] = {"title": "h1", "heading": "h2", "subheading": "h3", "body": "p", "quiet": "p"}
_STYLE = f"""
@page {{ margin: 16mm; @bottom-right {{ content: counter(page) " / " counter(pages); font: 11px sans-serif; }} }}
body {{ font: 14px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; margin: 32px 16px; }}
main {{ max-width: {WIDTH + 80}px; margin: auto; word-break: auto-phrase; overflow-wrap: break-word; }}
h1 {{ font-size: 26px; line-height: 1.25; margin: 0; }}
h2 {{ font-size: 18px; color: #1f6fb2; margin: 28px 0 8px; border-bottom: 1px solid #dfe3e8; }}
h3 {{ font-size: 14px; margin: 18px 0 4px; }}
h1, h2, h3 {{ break-after: avoid; }} figure, tr, li, .headline {{ break-inside: avoid; }}
p, ul, figure {{ margin: 8px 0; }} ul {{ padding-left: 20px; }} li {{ margin: 3px 0; }}
img {{ max-width: 100%; height: auto; }} .quiet {{ color: #636c76; font-size: 12.5px; }}
.headline {{ background: #f1f6fa; border-left: 3px solid #1f6fb2; padding: 4px 16px; margin: 14px 0; }}
.headline b {{ font-size: 20px; margin-right: 16px; }}
.table {{ overflow-x: auto; margin: 8px 0; }}
table {{ border-collapse: collapse; min-width: 50%; font-size: 13px; font-variant-numeric: tabular-nums; }}
td, th {{ padding: 3px 8px; border-bottom: 1px solid #dfe3e8; word-break: keep-all; }}
th {{ color: #636c76; border-color: #636c76; vertical-align: bottom; }} td[align=right] {{ white-space: nowrap; }}
@media print {{
  body {{ font-size: 12px; margin: 0; }} table, .quiet {{ font-size: 10.5px; }}
  .table {{ overflow: visible; }} td, th {{ word-break: inherit; }}
}}
"""


def as_web_page(title: str, blocks: Iterable[Block]) -> str:
    return "\n".join(
        [
            f'<!DOCTYPE html>\n<html lang="{language()}"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width">',
            '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
            "style-src 'unsafe-inline'\">",
            f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body><main>",
            *map(_markup, blocks),
            "</main></body></html>\n",
        ]
    )


def _markup(block: Block) -> str:
    match block:
        case Text(text, style):
            return f'<{_TAGS[style]} class="{style}">{escape(text)}</{_TAGS[style]}>'
        case Bullets(texts):
            return "<ul>{}</ul>".format("".join(f"<li>{escape(text)}</li>" for text in texts))
        case Headline(text, detail, explanation):
            figures = f"<p><b>{escape(text)}</b> {escape(detail)}</p>"
            return f'<div class="headline">{figures}{_markup(Text(explanation, "quiet"))}</div>'
        case Picture(png, width, height, caption):
            source, text = b64encode(png).decode(), escape(caption)
            image = f'<img src="data:image/png;base64,{source}" width="{width}" height="{height}" alt="{text}">'
            return f'<figure>{image}<figcaption class="quiet">{text}</figcaption></figure>'
        case ResultTable():
            title = _markup(Text(block.title, "subheading")) if block.title else ""
            return f'{title}<div class="table">{as_html(block)}</div>'

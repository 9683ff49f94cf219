"""A report's text and pictures as strips: the pieces, as wide as the page, between which a page may end.

Lengths are in tenths of a point.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from PySide6.QtGui import QFont, QFontMetricsF

from engine.output.report.blocks import Bullets, Headline, Picture, Style, Text
from engine.text.line_breaks import wrapped
from engine.text.result_table import printable
from gui.theme import LIGHT

TEXT_WIDTH = 4960
_MOST_LINES_TOGETHER = 5
_MOST_SHRINKING = 0.2


class Face:
    """The application's font in one size, weight and colour."""

    def __init__(self, size: float, colour: str = LIGHT.text, bold: bool = False) -> None:
        self.font, self.colour, self.line = QFont(), colour, 1.42 * size
        self.font.setPixelSize(round(size))
        self.font.setBold(bold)
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self.font.setFeature(QFont.Tag("liga"), 0)  # A search for "fit" would miss a ligature.
        self.width = cache(QFontMetricsF(self.font).horizontalAdvance)

    def lines(self, text: str, width: float) -> list[str]:
        return wrapped(printable(text), width, self.width)


@dataclass(frozen=True)
class Words:
    x: float
    y: float
    """The top of the line."""
    text: str
    face: Face


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: str | Picture
    opacity: float = 1.0


@dataclass(frozen=True)
class Strip:
    height: float
    marks: Sequence[Words | Box]
    gap: float = 0.0
    """Above it, except at the top of a page."""
    keeps_next: bool = False
    continuation: Sequence[Strip] = field(default=(), repr=False)
    """What goes above it if it starts a page: its table's title and header."""

    def lowered(self, by: float) -> Strip | None:
        """A picture made that much lower, if it is then still easy to read."""
        match self.marks:
            case [Box(fill=Picture()) as box] if by <= _MOST_SHRINKING * self.height:
                height, width = box.height - by, box.width * (1 - by / box.height)
                return replace(self, height=height, marks=[Box((TEXT_WIDTH - width) / 2, 0, width, height, box.fill)])
        return None


class Typesetter:
    def __init__(self, scale: float = 1.0) -> None:
        self.scale = scale
        self.faces: dict[Style, Face] = {
            "title": Face(180 * scale, bold=True),
            "heading": Face(115 * scale, LIGHT.accent, bold=True),
            "subheading": Face(88 * scale, bold=True),
            "body": Face(88 * scale),
            "quiet": Face(76 * scale, LIGHT.muted),
        }
        self.cell, self.header = Face(78 * scale), Face(74 * scale, LIGHT.muted, bold=True)

    def text(self, text: Text) -> list[Strip]:
        gap = {"title": 0, "heading": 150, "subheading": 110, "body": 60, "quiet": 35}[text.style]
        strips = self._paragraph(text.text, self.faces[text.style], gap)
        if text.style == "heading":
            strips.append(Strip(12, [Box(0, 6, TEXT_WIDTH, 6, LIGHT.grid)]))
        return strips if text.style in ("body", "quiet") else kept_with_next(strips)

    def bullets(self, bullets: Bullets) -> list[Strip]:
        face, strips = self.faces["body"], list[Strip]()
        for text in bullets.texts:
            first, *others = self._paragraph(text, face, 22 if strips else 50, indent=130)
            strips += [replace(first, marks=[Words(15, 0, "•", face), *first.marks]), *others]
        return strips

    def headline(self, headline: Headline) -> list[Strip]:
        marks: list[Words | Box] = []
        y, inset, large = 60.0, 130, Face(140 * self.scale, bold=True)
        faces = large, self.faces["body"], self.faces["quiet"]
        for text, face in zip((headline.text, headline.detail, headline.explanation), faces, strict=True):
            for line in face.lines(text, TEXT_WIDTH - 2 * inset):
                marks.append(Words(inset, y, line, face))
                y += face.line
            y += 15
        panel = [Box(0, 0, TEXT_WIDTH, y + 55, LIGHT.accent, 0.07), Box(0, 0, 25, y + 55, LIGHT.accent)]
        return [Strip(y + 55, [*panel, *marks], 90 * self.scale)]

    def picture(self, picture: Picture) -> list[Strip]:
        width = TEXT_WIDTH * self.scale
        height = width * picture.height / picture.width
        strip = Strip(height, [Box((TEXT_WIDTH - width) / 2, 0, width, height, picture)], 50 * self.scale)
        return [*kept_with_next([strip]), *self.text(Text(picture.caption, "quiet"))] if picture.caption else [strip]

    def _paragraph(self, text: str, face: Face, gap: float, indent: float = 0) -> list[Strip]:
        lines = [Strip(face.line, [Words(indent, 0, line, face)]) for line in face.lines(text, TEXT_WIDTH - indent)]
        lines[0] = replace(lines[0], gap=gap * self.scale)
        return kept_together(lines, _MOST_LINES_TOGETHER)


def kept_with_next(strips: Sequence[Strip]) -> list[Strip]:
    return [replace(strip, keeps_next=True) for strip in strips]


def kept_together(strips: Sequence[Strip], most: int) -> list[Strip]:
    """Up to `most` stay on one page. Of more, at least three stay at either end."""
    last = len(strips) - 1
    return [
        replace(strip, keeps_next=index < last and (last < most or index < 2 or index >= last - 2))
        for index, strip in enumerate(strips)
    ]

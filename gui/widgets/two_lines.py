"""A name in a narrow place."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF

from engine.text.format import one_line


def in_two_lines(name: str, font: QFont, width: float) -> list[str]:
    """Or in one, if it fits. It is broken between words where both lines then fit, and else in the middle."""
    metrics, name = QFontMetricsF(font), one_line(name)
    advance = metrics.horizontalAdvance
    if advance(name) <= width:
        return [name]
    breaks = [place for place in range(len(name) - 1, 0, -1) if name[place - 1] in " _-./" or name[place] in "(（"]
    at = next((at for at in breaks if max(advance(name[:at]), advance(name[at:])) <= width), (len(name) + 1) // 2)
    return [
        metrics.elidedText(name[:at], Qt.TextElideMode.ElideRight, width),
        metrics.elidedText(name[at:].lstrip(), Qt.TextElideMode.ElideLeft, width),
    ]

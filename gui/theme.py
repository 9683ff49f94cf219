"""One colour for each meaning, the same in every view, after Okabe and Ito's colour-blind-safe palette."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPalette
from PySide6.QtWidgets import QWidget

from engine.problems import Severity


@dataclass(frozen=True)
class Colours:
    background: str
    panel: str
    """The background of headers and buttons."""
    text: str
    muted: str
    grid: str
    """Rules, and the lines of tables and plots."""
    border: str
    """The edge of a control."""
    accent: str
    """What is chosen or has the focus, and the primary action."""
    data: str
    current: str
    """The model that descent, or the user's hand, has reached."""
    exact: str
    selection: str
    forecast: str
    held_out: str
    warning: str
    error: str
    series: tuple[str, ...]
    """For things that only need telling apart, such as a category's levels."""

    @property
    def outcomes(self) -> tuple[str, str]:
        """Of no and of yes."""
        return self.data, self.error


LIGHT = Colours(
    background="#ffffff",
    panel="#f5f7f9",
    text="#1f2328",
    muted="#636c76",
    grid="#dfe3e8",
    border="#c3cad2",
    accent="#1f6fb2",
    data="#0072b2",
    current="#d9730d",
    exact="#007d58",
    selection="#c2328f",
    forecast="#7a4fc9",
    held_out="#737a00",
    warning="#8f5f00",
    error="#c62f21",
    series=("#d9730d", "#0072b2", "#7a4fc9", "#9a9100", "#1f2328", "#3fb9c9", "#8c5a3c", "#8b949e"),
)
DARK = Colours(
    background="#1b1e23",
    panel="#262a31",
    text="#e6e9ed",
    muted="#9ba4ae",
    grid="#363c44",
    border="#4d555f",
    accent="#4c9fe0",
    data="#56b4e9",
    current="#f5a031",
    exact="#35c99a",
    selection="#f078c0",
    forecast="#b79cf5",
    held_out="#cdd648",
    warning="#e3b341",
    error="#ff7b6e",
    series=("#f5a031", "#56b4e9", "#a583f2", "#f0e442", "#e6e9ed", "#8ff0e8", "#c08a66", "#8b949e"),
)


_on_paper = ContextVar("on_paper", default=False)


def colours() -> Colours:
    """For the application's palette as it is now. A widget hears of a change through QEvent.PaletteChange."""
    return DARK if not _on_paper.get() and QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


@contextmanager
def on_paper() -> Iterator[None]:
    """What is built or painted meanwhile takes the light colours."""
    token = _on_paper.set(True)
    try:
        yield
    finally:
        _on_paper.reset(token)


def palette_of(theme: Colours) -> QPalette:
    palette, role = QPalette(QColor(theme.panel), QColor(theme.background)), QPalette.ColorRole
    texts = role.Text, role.WindowText, role.ButtonText
    for colour, roles in (
        (theme.background, (role.Base, role.HighlightedText)),
        (theme.panel, (role.AlternateBase, role.ToolTipBase)),
        (theme.text, (*texts, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.grid, (role.Light, role.Midlight, role.Mid, role.Dark)),
        (theme.accent, (role.Highlight, role.Accent, role.Link, role.LinkVisited)),
    ):
        for each in roles:
            palette.setColor(each, colour)
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faint(theme.text, 0.38))
    return palette


def faint(colour: str, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded


def paint_notice(widget: QWidget, severity: Severity) -> None:
    """A tinted background with a stripe at the left."""
    theme = colours()
    colour = {"error": theme.error, "warning": theme.warning, "note": theme.data}[severity]
    with QPainter(widget) as painter:
        painter.fillRect(widget.rect(), faint(colour, 0.09))
        painter.fillRect(0, 0, 3, widget.height(), QColor(colour))

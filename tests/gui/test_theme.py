import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QStyleHints
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QListWidget, QPushButton, QSlider, QVBoxLayout, QWidget

from gui import preferences
from gui.theme import DARK, LIGHT, colours


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(colour):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_is_readable_on_both_grounds(theme):
    for name in ("text", "muted", "accent", "data", "exact", "selection", "forecast", "warning", "error"):
        assert min(contrast(getattr(theme, name), ground) for ground in (theme.background, theme.panel)) >= 4.5, name


def test_the_theme_follows_the_system_until_one_is_chosen(qapp, monkeypatch):
    def system_turns(scheme):
        monkeypatch.setattr(QStyleHints, "colorScheme", lambda _hints: scheme)
        qapp.styleHints().colorSchemeChanged.emit(scheme)
        return colours()

    assert system_turns(Qt.ColorScheme.Dark) is DARK
    assert system_turns(Qt.ColorScheme.Light) is LIGHT
    preferences.settings().setValue("theme", "light")
    assert system_turns(Qt.ColorScheme.Dark) is LIGHT


def test_an_unticked_box_shows_in_the_dark(qtbot):
    preferences.settings().setValue("theme", "dark")
    preferences.apply_theme()
    qtbot.addWidget(box := QCheckBox())
    image = box.grab().toImage()
    across = [image.pixelColor(x, image.height() // 2) for x in range(image.width())]
    assert max(contrast(pixel, DARK.background) for pixel in across) >= 3


@pytest.mark.parametrize("kind", [QPushButton, QComboBox, QLineEdit, QSlider, QListWidget, lambda: QCheckBox("a")])
def test_the_focus_shows(qtbot, kind):
    qtbot.addWidget(window := QWidget())
    layout = QVBoxLayout(window)
    layout.addWidget(first := QPushButton())
    layout.addWidget(control := kind())
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    before = control.grab().toImage()
    qtbot.keyClick(first, Qt.Key.Key_Tab)
    assert control.hasFocus() and control.grab().toImage() != before

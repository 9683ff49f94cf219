"""Modes that show in the status bar while they are on, such as hiding the exact answer."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QPushButton

from engine.text.translation import _
from gui.state.playback import Playback
from gui.widgets.controls import primary_button


def status_switch(window: QMainWindow, command: QAction, text: str) -> QPushButton:
    """A button in the status bar, which is there while the command is on and turns it off."""
    command.setCheckable(True)
    made = primary_button(f"{text} ({command.shortcut().toString()})", command.trigger)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    window.statusBar().addPermanentWidget(made)
    made.hide()
    command.toggled.connect(made.setVisible)
    return made


def hiding_command(window: QMainWindow, playback: Playback) -> QAction:
    command = QAction(_("&Hide the Exact Answer"), window)
    command.setObjectName("hide_answer")
    command.setShortcut("F12")
    status_switch(window, command, _("The exact answer is hidden. Show It")).setObjectName("answer_hidden")
    command.toggled.connect(playback.hide_answer)
    return command

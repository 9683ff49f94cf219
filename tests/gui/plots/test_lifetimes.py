"""A widget that the garbage collector deletes can vanish while Qt is using it, which ends the process."""

import gc

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from gui.plots.canvas import Canvas


def test_a_plot_leaves_no_widget_to_the_garbage_collector():
    gc.collect()
    before = QApplication.allWidgets()
    plot = Canvas("")
    made = set(QApplication.allWidgets()).difference(before)
    plot.deleteLater()
    for _round in range(2):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert made and not [widget for widget in made if isValid(widget)]

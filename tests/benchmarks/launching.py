"""From starting the process to a painted window."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter

from .live import application
from .measure import within

# Each side ends its process from the event loop's first turn after the 3D view is on the screen.
BARE = """
import os
import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QSplitter
import pyqtgraph as pg
import pyqtgraph.opengl as gl

application, window = QApplication([]), QSplitter()
view, plot = gl.GLViewWidget(), pg.PlotWidget()
view.addItem(gl.GLScatterPlotItem(pos=np.eye(3)))
plot.plot([1, 2, 3])
window.addWidget(view)
window.addWidget(plot)
window.setSizes([1, 1])
window.resize(1366, 768)
view.frameSwapped.connect(lambda: QTimer.singleShot(0, lambda: os._exit(0)))
window.show()
application.exec()
"""
OURS = """
import os
import main
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMainWindow

def show(window, show=QMainWindow.show):
    def leave():
        os._exit(not (window.equation.text() and window.scene.picture))

    window.scene.view.drawn.connect(lambda: QTimer.singleShot(0, leave))
    show(window)

QMainWindow.show = show
main.main()
"""


def rows():
    application()
    with tempfile.TemporaryDirectory() as home:
        start = partial(launch, os.environ | {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home})
        ours, bare = map(min, zip(*((start(OURS), start(BARE)) for _ in range(7)), strict=True))
    beside = "a bare PySide6 and pyqtgraph window with one GL view and one plot"
    yield within("From launch to a painted window with its sample fitted", beside, ours, bare, 1.5)


def launch(environment, script):
    start = perf_counter()
    subprocess.run([sys.executable, "-c", script], env=environment, cwd=Path(__file__).parents[2], check=True)
    return perf_counter() - start

import subprocess
import sys
from pathlib import Path

CODE = """
import gc, signal, sys
import polars as pl
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QTableView
import gui.app
from gui.show import show

def look_and_close(window):
    cells = window.findChild(QTableView, "data_table").model()
    print(cells.index(2, 1).data())
    window.close()

def shown(window, show=gui.app._show):
    QTimer.singleShot(0, lambda: look_and_close(window))
    return show(window)

gui.app._show = shown
settings = lambda: (sys.excepthook, gc.get_threshold(), sys.getswitchinterval(), signal.getsignal(signal.SIGTERM))
before = settings()
for last in (8, 9):
    show(pl.DataFrame({"x": [1, 2, 3], "y": [2, 5, last]}))
print(settings() == before)
"""


def test_show_opens_a_frame_and_returns_as_often_as_it_is_called(qapp, tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    output = subprocess.check_output([sys.executable, "-c", CODE], cwd=Path(__file__).parents[2], timeout=40, text=True)
    assert output.split() == ["8", "9", "True"]

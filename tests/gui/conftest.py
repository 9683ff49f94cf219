"""Real widgets with real OpenGL. A test fails on a Qt warning or a thread left running."""

import gc
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt, QThread
from shiboken6 import isValid

from engine.data.table import Table
from engine.descent.pace import FLAT_OUT
from engine.project import Project
from gui.document import Document
from gui.playback import Playback
from gui.selection import Selection
from gui.session import Session

QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


@pytest.fixture(autouse=True)
def nothing_is_left_running(qapp, monkeypatch):
    started, start = [], QThread.start
    monkeypatch.setattr(QThread, "start", lambda thread: (started.append(thread), start(thread)))
    yield
    # A closed GL view that is collected while another paints takes the process down.
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    leaked = [thread for thread in started if isValid(thread) and not thread.wait(200)]
    assert not leaked
    gc.collect(1)


@pytest.fixture
def bench(qtbot):
    """What a view is given, without the main window: `bench.open(table)` loads a table and lets descent finish."""
    document = Document(Project(Table.of([])))
    session = Session(document)
    playback = Playback(session)
    playback.set_speed(FLAT_OUT)

    def settle():
        qtbot.waitUntil(lambda: not session.lane.busy and not playback.running, timeout=20_000)

    def open_table(table, model=None):
        document.replace(Project(table, model))
        settle()

    yield SimpleNamespace(
        document=document,
        session=session,
        playback=playback,
        selection=Selection(document),
        open=open_table,
        settle=settle,
    )
    session.lane.close()
    playback.close()

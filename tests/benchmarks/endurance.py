"""Hours of work, played at full speed: does memory stay flat?"""

import gc
import tempfile
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from engine.data.write.files import write_csv
from engine.descent.timeline import FULL_SPEED

from .gestures import command, messy
from .live import settle, until, window_on
from .measure import Row

HOURS, ROUNDS = 3, 60
"""A round is a minute's work: a gesture every five seconds."""
WARM_UP = 40
"""Rounds until every tab has been opened with every method."""
SPAN = 10
"""Memory is the mean over so many rounds, as it swings by a few MB from one to the next."""


def rows():
    table = messy(2000, 4)
    with window_on(table) as window, tempfile.TemporaryDirectory() as folder:
        write_csv(table.columns, path := Path(folder, "data.csv"))
        window.playback.set_speed(FULL_SPEED)
        marks = []
        for number in range(WARM_UP + HOURS * ROUNDS):
            for _gesture in minute(window, path, number):
                QApplication.processEvents()
                settle(window)
                QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            marks.append(footprint())
    hourly = np.array([np.mean(marks[end - SPAN : end], axis=0) for end in range(WARM_UP, len(marks) + 1, ROUNDS)])
    memory, objects, widgets = hourly[-1] - hourly[0]
    changes = ", ".join(f"{change:+.1f}" for change in np.diff(hourly[:, 0]))
    result = f"{changes} MB on {hourly[0, 0]:.0f} MB; in all {objects:+.0f} Python objects, {widgets:+.0f} widgets"
    work = f"Memory in each of {HOURS} hours of {12 * ROUNDS} edits, runs and reopenings"
    yield Row(work, "", result, "flat", memory < 5 * HOURS and np.diff(hourly[:, 0]).max() < 10)


def footprint():
    gc.collect()
    return psutil.Process().memory_info().rss / 2**20, len(gc.get_objects()), len(QApplication.allWidgets())


def minute(window, path, number):
    document, cells, pages = window.document, window.table.model, list(window.views.pages)
    document.replace(document.project)
    yield window.opening.open(path)
    yield cells.setData(cells.index(number, 0), str(number))
    yield command(window, "Add Row")
    yield command(window, "Sort Descending")
    yield command(window, "Delete Rows")
    yield document.history.undo()
    yield document.change_model(features=document.spec.features[:-1])
    yield window.views.open(pages[number % len(pages)])
    yield document.change_descent(method=("batch", "momentum", "adam", "minibatch")[number % 4], steps=500)
    window.playback.play()
    yield until(lambda: not window.playback.snapshot.running)
    yield window.playback.rewind(3)
    yield window.autosave.keep()

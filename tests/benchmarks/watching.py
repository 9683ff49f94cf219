"""The window while descent runs flat out."""

from time import perf_counter

import numpy as np
import psutil
from PySide6.QtCore import QThread, QTimer

from engine.descent.pace import FLAT_OUT
from engine.descent.settings import DescentSettings
from engine.edits import SetDescent

from .live import frames_per_second, spin, until, window_on
from .measure import Row, duration, made_up, table_of


def rows():
    with window_on(table_of(*made_up(10_000, 2))) as window:
        playback = window.playback
        window.document.apply(SetDescent(DescentSettings(scaling="none", stop="never", steps=10**12)), "")
        playback.set_speed(FLAT_OUT)
        paused, running, delays = [], [], []
        for _ in range(4):
            paused.append(frames_per_second(window, 1.5))
            playback.play()
            running.append(frames_per_second(window, 1.5))
            delays.append(pause_delay(window))
        paused, running = np.median(paused), np.median(running)
        result = f"{running / paused:.0%} of the frames ({running:.0f} against {paused:.0f} a second)"
        yield Row("Orbiting 10,000 rows, descent flat out", "descent paused", result, "80%", running >= 0.8 * paused)
        yield Row(
            "From Pause to a stopped thread", "", f"{duration(max(delays))} at worst", "100 ms", max(delays) < 0.1
        )

        playback.play()
        until(lambda: playback.step > 10**6)
        first, before = playback.step, psutil.Process().memory_info().rss
        until(lambda: playback.step > first + 10**7)
        growth = (psutil.Process().memory_info().rss - before) / 2**20
        yield Row("Memory over ten million steps", "", f"{growth:+.1f} MB", "flat", growth < 5)


def pause_delay(window):
    """From the moment the click is due, so that waiting for the event loop counts."""
    due = perf_counter() + 0.1
    QTimer.singleShot(100, window.transport.run.trigger)
    until(lambda: not window.playback.running and not window.playback.findChildren(QThread))
    delay = perf_counter() - due
    spin(0.3)
    return delay

"""The window while descent runs flat out."""

from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np
import psutil
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.descent.settings import DescentSettings
from engine.descent.timeline import FULL_SPEED
from engine.project.edits import SetDescent, SetModel
from engine.worker import DescentWorker

from .live import frames_per_second, spin, until, window_on
from .measure import Row, duration, made_up, table_of


def rows():
    with window_on(table_of(*made_up(10_000, 2))) as window:
        playback = window.playback
        window.document.apply(SetDescent(DescentSettings(scaling="none", stop="never", steps=10**12)), "")
        playback.set_speed(FULL_SPEED)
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
        until(lambda: playback.timeline.step > 10**6)
        first, before = playback.timeline.step, psutil.Process().memory_info().rss
        until(lambda: playback.timeline.step > first + 10**7)
        growth = (psutil.Process().memory_info().rss - before) / 2**20
        yield Row("Memory over ten million steps", "", f"{growth:+.1f} MB", "flat", growth < 5)
        playback.pause()
        yield rewinding(window)
        yield racing(window)
    yield from logistic()


def logistic():
    """Every step is a pass over a million rows, none of which may be made in the window's thread."""
    x, y = made_up(10**6, 10)
    noisy = y + np.random.default_rng(1).logistic(0, y.std(), len(y))
    with window_on(table_of(x, 1.0 * (noisy > np.median(y)))) as window:
        playback, stalls, delays = window.playback, {}, []
        window.document.apply(SetModel(replace(playback.snapshot.analysis.spec, family="logistic")), "")
        playback.set_speed(FULL_SPEED)
        until(lambda: playback.snapshot.current and playback.timeline.run)
        assert not playback.timeline.run.objective.is_quadratic
        for method, page in (("batch", "landscape"), ("conjugate", "working"), ("stochastic", "coach")):
            window.views.open(page)
            spin(0.5)
            settings = DescentSettings(method, "range", stop="never")
            stalls[method] = longest_stall(partial(window.document.apply, SetDescent(settings), ""), 1)
            playback.run_from_zero()
            stalls[method] = max(stalls[method], longest_stall(playback.play, 3))
            assert playback.timeline.step
            delays.append(pause_delay(window))
            stalls["Step"] = max(stalls.get("Step", 0), longest_stall(playback.step_once, 1))
    result = ", ".join(f"{name} {duration(stall)}" for name, stall in stalls.items())
    yield Row("Longest stall, logistic descent on 1e6 × 10", "", result, "100 ms", max(stalls.values()) < 0.1)
    yield Row(
        "From its Pause to a stopped thread", "", f"{duration(max(delays))} at worst", "100 ms", max(delays) < 0.1
    )


def longest_stall(gesture, seconds):
    """The longest that the event loop kept a timer waiting, from the gesture on."""
    ticks, timer = [perf_counter()], QTimer(interval=2)
    timer.timeout.connect(lambda: ticks.append(perf_counter()))
    timer.start()
    gesture()
    spin(seconds)
    timer.stop()
    return np.diff([*ticks, perf_counter()]).max()


def rewinding(window):
    """From each move of the mouse along the cost plot to the frame that shows that step."""
    canvas, delays, steps = window.cost.canvas, [], set()
    spin(0.3)
    before, path = psutil.Process().memory_info().rss, range(canvas.width() - 40, 120, -3)
    places = [canvas.mapTo(window, QPoint(x, canvas.height() // 3)) for x in path]
    QTest.mousePress(window.windowHandle(), Qt.MouseButton.LeftButton, pos=places[0])
    for place in places * 2:
        start = perf_counter()
        QTest.mouseMove(window.windowHandle(), place)
        QApplication.processEvents()
        delays.append(perf_counter() - start)
        steps.add(window.playback.timeline.step)
    QTest.mouseRelease(window.windowHandle(), Qt.MouseButton.LeftButton, pos=places[-1])
    assert len(steps) > len(places) / 2
    growth = (psutil.Process().memory_info().rss - before) / 2**20
    usual, slow = np.percentile(delays, (50, 95))
    result = f"{duration(usual)} a move, {duration(slow)} at the 95th percentile; memory {growth:+.1f} MB"
    return Row("Rewinding ten million steps by mouse", "", result, "50 ms, flat", slow < 0.05 and growth < 5)


def racing(window):
    """At the same pace, and in turns."""
    playback, alone, raced = window.playback, [], []
    settings = window.document.project.descent
    six = [(str(k), replace(settings, alpha=playback.timeline.run.setup.usual_alpha / k)) for k in range(1, 7)]
    playback.set_speed(1000)
    for _ in range(4):
        for field, rates in (([], alone), (six, raced)):
            playback.race(field)
            rates.append(frames_per_second(window, 1.5))
            assert playback.snapshot.running
    alone, raced = np.median(alone), np.median(raced)
    result = f"{raced / alone:.0%} of the frames ({raced:.0f} against {alone:.0f} a second)"
    return Row("Orbiting during a race of six", "a single run", result, "80%", raced >= 0.8 * alone)


def pause_delay(window):
    """From the moment the click is due, so that waiting for the event loop counts."""
    due = perf_counter() + 0.1
    QTimer.singleShot(100, window.toolbar.run.trigger)
    until(lambda: not window.playback.snapshot.running and not window.playback.findChildren(DescentWorker))
    delay = perf_counter() - due
    spin(0.3)
    return delay

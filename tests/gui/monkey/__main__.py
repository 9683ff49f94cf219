"""`python -m tests.gui.monkey GESTURES SEED FOLDER` plays random gestures on the real window. All files go in FOLDER.

It stops with status 1 at a hang, a layout loop, a Qt or Python warning, an exception or a wrong fit. The seed fixes the
choices, but not how they fall between the results of background work.
"""

import faulthandler
import os
import re
import sys
import time
import traceback
import warnings
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from random import Random

from PySide6.QtCore import QEvent, QObject, QSettings, Qt, QThread, QTimer, qInstallMessageHandler
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFileDialog, QMainWindow

from gui import app, preferences
from gui.app import tune_interpreter
from tests.gui.monkey.fit_check import WrongFit, check_fit
from tests.gui.monkey.gestures import Gestures, front_window

PATIENCE = 120
"""Seconds for one step, or for the work that it starts. Generous, as the machine may be busy."""
MOST_RESIZES = 300
"""Of one view after one step. Any more is a layout loop."""


def write_tables(folder, random):
    """Made-up data with dates, a category, blanks, a dependent column and rows to predict."""
    for rows in (4, 25, 200, 25_000):
        lines = ["sold,colour,length,mass,double mass,count,price"]
        for row in range(rows):
            length, mass, colour = random.uniform(1, 9), random.randint(5, 90), random.choice(["red", "blue", "緑"])
            price = f"{20 + 4 * length - mass / 5 + len(colour) + random.gauss(0, 2):.2f}" * (row % 11 != 10)
            day = date(2020, 1, 1) + timedelta(row % 2000)
            lines.append(f"{day},{colour},{length:.2f},{mass},{2 * mass},{random.randrange(5)},{price}")
        (folder / f"made up {rows}.csv").write_text("\n".join(lines), "utf-8")


def write_series_and_outcomes(folder, random):
    """Made-up sales by day, week and month with periods to come, and a table with a yes/no target."""
    for name, days, rows in (("daily", 1, 90), ("weekly", 7, 120), ("monthly", 30.44, 40)):
        lines = ["date,advertising,sales"]
        for row in range(rows):
            day, spent = date(2020, 1, 15) + timedelta(round(row * days)), random.randrange(50)
            sales = f"{200 + row + 2 * spent + random.gauss(0, 9):.0f}" * (row < rows - 3)
            lines.append(f"{day.replace(day=1) if name == 'monthly' else day},{spent},{sales}")
        (folder / f"made up {name}.csv").write_text("\n".join(lines), "utf-8")
    lines = ["hours,sleep,passed"]
    for hours in (random.randrange(20) for _row in range(60)):
        lines.append(f"{hours},{random.randint(4, 9)},{'yes' if hours + random.gauss(0, 4) > 10 else 'no'}")
    (folder / "made up passes.csv").write_text("\n".join(lines), "utf-8")


def log(*words):
    print(*words, end=" · ", flush=True)


def fail(reason):
    """At once, since the window may be in any state."""
    print(f"\nFAILED: {reason}", flush=True)
    os._exit(1)


class Monkey(QObject):
    def __init__(self, count, seed, folder):
        super().__init__()
        self.random, self.folder, self.fits = Random(seed), folder, 0
        self.gestures, self.script = Gestures(self.random, self.files, log), self.play(count)
        self.resizes, self.rest, self.unfinished = Counter(), 0, []
        write_tables(folder, self.random)
        write_series_and_outcomes(folder, self.random)
        QFileDialog.getOpenFileName = lambda *_words: (str(self.random.choice(self.files())), "")
        QFileDialog.getSaveFileName = self.name_to_save
        QDesktopServices.openUrl = lambda _url: self.random.random() < 0.5
        QTimer.singleShot(0, self.take_step)

    def files(self):
        return sorted(path for path in self.folder.glob("[!.]*.*") if path.suffix in (".csv", ".xlsx", ".planefit"))

    def name_to_save(self, _parent, _title, _start, filters, *_rest):
        kind = self.random.choice(filters.split(";;"))
        return str(self.folder / ("saved" + re.search(r"\*(\.\w+)", kind)[1])), kind

    def take_step(self):
        """While a step has not returned, another is taken only if it waits for a menu or a dialog."""
        QTimer.singleShot(2, self.take_step)
        if self.script.gi_running:  # Quitting handles events while it waits for the window's jobs.
            return
        if self.rest:
            self.rest -= 1
            return
        level, dialog = QThread.currentThread().loopLevel(), QApplication.activeModalWidget()
        if self.unfinished and level <= self.unfinished[-1][0] and dialog in (None, self.unfinished[-1][1]):
            return
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        self.resizes.clear()
        if step := next(self.script, None):
            self.unfinished.append((level, dialog))
            step()
            self.unfinished.pop()

    def play(self, count):
        """It opens another file when the table or model has long been beyond checking."""
        checked_at = 0
        for number in range(1, count + 1):
            yield from self.prepare()
            if number % 5 == 1 and (yield from self.check()):
                checked_at, self.fits = number, self.fits + 1
            yield from self.prepare()
            print(f"\n{number}", end=" ")
            stuck = (number - checked_at) % 30 == 29 and isinstance(front_window(), QMainWindow)
            gesture = self.gestures.drop_file() if stuck else self.gestures.next()
            log(gesture.__name__)
            yield from gesture
        while self.unfinished:
            yield front_window().close
        print(f"\n{count} gestures, {self.fits} fits checked")
        QApplication.exit()

    def prepare(self):
        """There is always a window, and the one in front has the keyboard, as with a window manager."""
        if not front_window():
            self.window = window = app.create_window()
            window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            yield window.show
        window = front_window()
        if isinstance(window, QFileDialog):
            fail("a file dialog that the monkey does not answer could reach files outside its folder")
        if not window.isActiveWindow() and not QApplication.activePopupWidget():
            yield window.activateWindow
            yield
        for area in window.findChildren(QAbstractScrollArea) if window is front_window() else ():
            area.viewport().installEventFilter(self)
        if not front_window():
            yield from self.prepare()

    def eventFilter(self, viewport, event):
        if event.type() == QEvent.Type.Resize:
            self.rest = 3  # The next step would end a loop that holds only at this size.
            self.resizes[viewport] += 1
            if self.resizes[viewport] > MOST_RESIZES:
                fail(f"a layout loop in {viewport.parent()} {viewport.parent().accessibleName()}")
        return False

    def check(self):
        """The work ends and the fit is right. Views that redraw at intervals are given a moment."""
        start, wrong_since = time.monotonic(), None
        while isinstance(window := front_window(), QMainWindow) and not self.unfinished:
            now = time.monotonic()
            if not window.has_work:
                try:
                    return check_fit(window)
                except WrongFit as wrong:
                    if now - (wrong_since := wrong_since or now) > 3:
                        fail(wrong)
            if now - start > PATIENCE:
                fail("the window stays busy")
            yield


def main(count, seed, folder):
    faulthandler.enable()
    sys.excepthook = lambda *error: fail("".join(traceback.format_exception(*error)))
    warnings.showwarning = lambda message, *_place: fail(f"{message}\n{''.join(traceback.format_stack())}")
    qInstallMessageHandler(lambda _kind, _place, message: fail(f"{message}\n{''.join(traceback.format_stack())}"))
    os.chdir(folder)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "settings"))
    preferences.data_folder = lambda: folder / "data" / "planefit"
    preferences.settings().setValue("suggest", "asked")  # So that a seed always plays the same gestures.
    application = app.start_application("en")
    application.setQuitOnLastWindowClosed(False)
    _monkey = Monkey(count, seed, folder)
    tune_interpreter()
    application.exec()
    app.dispose(*(each for each in application.topLevelWidgets() if isinstance(each, QMainWindow)))


main(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]).resolve())

"""How long each gesture holds up the event loop, on long, short and wide tables."""

import tempfile
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from time import process_time
from unittest.mock import Mock, patch

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from engine import Table
from engine.data.write.files import write_csv
from engine.descent.races import optimisers
from engine.descent.timeline import FULL_SPEED
from engine.project.open import new_project
from gui.files.import_dialog import ImportDialog
from gui.files.total_dialog import TotalDialog
from gui.panels.formula_field import FormulaField
from gui.panels.hold_out import HoldOutDialog

from .live import application, longest_hold, settle, spin, until, window_on
from .measure import Row, duration, made_up

LIMIT, ROUNDS = 0.1, 3
KINDS = {
    "open": "open a file or a project, reload, import settings",
    "scroll": "scroll",
    "edit": "type, select all, copy, paste, fill, clear, find",
    "arrange": "sort, filter, add and delete rows and columns, change type",
    "undo": "undo and redo all of those",
    "model": "change the model and the descent",
    "terms": "a typed log target, clusters, yes or no with its pages, hold out, full screen",
    "time": "total by day, and the chart and pages of a forecast over time",
    "scene": "orbit, pick, drag and box points",
    "tabs": "open each tab, race",
    "save": "save, autosave, export data",
    "pictures": "export a report or an animation",
}


def rows():
    holds, last = in_rounds(1_000_000, 10)
    for kind, work in KINDS.items():
        yield worst(f"1,000,000 × 12: {work}", [hold for hold in holds if hold[1] == kind])
    yield from last
    for length, width in ((8, 3), (1000, 10), (100_000, 10), (2500, 998)):
        yield worst(f"{length:,} × {width + 2:,}: all of those", in_rounds(length, width)[0])


def in_rounds(length, width):
    """Each gesture's holds, kind and name. Every round has a new process, so it pays for all that is done only once."""
    application()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rounds, afterwards = zip(*pool.map(one_round, [length] * ROUNDS, [width] * ROUNDS), strict=True)
    return [([hold[0] for hold in same], *same[0][1:]) for same in zip(*rounds, strict=True)], afterwards[-1]


def one_round(length, width):
    with window_on(messy(length, width)) as window:
        holds = measure(window)
        afterwards = [idle(window), history(window)] if length == 1_000_000 else []
        later = chain(other_models(window, length, min(width, 50)), over_time(window, length) if width < 100 else ())
        return holds + [(longest_hold(window, act), kind, name) for kind, name, act in later], afterwards


def measure(window):
    with tempfile.TemporaryDirectory() as folder:
        holds = [(longest_hold(window, act), kind, name) for kind, name, act in gestures(window, Path(folder))]
        written = {"work.planefit", "fitted.csv", "trace.csv", "report.html", "report.pdf", "descent.gif"}
        if len(table := window.document.table) * len(table.columns) < 2_000_000:  # A script holds the rows.
            written.add("fit.py")
        assert written <= {path.name for path in Path(folder).iterdir()}
    return holds


def worst(work, holds):
    usual, name = max((np.median(times), name) for times, _kind, name in holds)
    every = np.concatenate([times for times, _kind, _name in holds])
    result = f"{duration(usual)} ({name}); {(every > LIMIT).sum()} of {len(every)} tries over, the longest "
    return Row(f"Event loop held, {work}", "", result + duration(every.max()), "100 ms", every.max() <= LIMIT)


def idle(window):
    window.playback.set_speed(FULL_SPEED)
    until(lambda: not window.playback.snapshot.running)
    spin(1.5)
    settle(window)
    before = process_time()
    spin(3)
    share = (process_time() - before) / 3
    return Row("Processor time of an idle window", "", f"{share:.2%} of a core", "none", share < 0.005)


def history(window):
    def type_into(row):
        window.table.model.setData(window.table.model.index(row, 2), "1")
        window.stop_work()

    tracemalloc.start()  # It counts NumPy's arrays too.
    type_into(0)
    before = tracemalloc.get_traced_memory()[0]
    for row in range(1, 101):
        type_into(row)
    each = (tracemalloc.get_traced_memory()[0] - before) / 100
    tracemalloc.stop()
    return Row("Undo history for a typed cell, 1,000,000 × 12", "", f"{each / 1000:.1f} kB", "what changed", each < 2e4)


def messy(rows, width):
    """Numbers with some blanks, a category, and a few rows to forecast."""
    x, y = made_up(rows, width)
    random = np.random.default_rng(1)
    x[random.integers(rows, size=rows // 100), 1] = np.nan
    y[-1 - rows // 1000 :] = np.nan
    region = random.choice(["north", "south", "east", "west"], rows)
    return Table.from_columns({**{f"x{j}": column for j, column in enumerate(x.T)}, "region": region, "y": y})


def command(window, text):
    """Choose the menu item with this text."""
    items = (item for item in window.findChildren(QAction) if item.text().replace("&", "") == text)
    next(items).trigger()


def mouse_gestures(window):
    view, left, keys = window.scene.view, Qt.MouseButton.LeftButton, Qt.KeyboardModifier

    def drag(start, end, held=keys.NoModifier):
        handle, start, end = window.windowHandle(), view.mapTo(window, start), view.mapTo(window, end)
        QTest.mousePress(handle, left, held, start)
        for move in range(1, 11):
            QTest.mouseEvent(QTest.MouseAction.MouseMove, handle, left, held, start + (end - start) * (move / 10))
            spin(0.03)
        QTest.mouseRelease(handle, left, held, end)

    def place_of(marks):
        x, y = view.camera().project(view.content.places(marks)).T
        return QPoint(round(x[y.argmin()]), round(y.min()))

    yield "orbit", partial(drag, QPoint(5, 100), QPoint(25, 100))
    yield "box", partial(drag, QPoint(5, 40), view.rect().bottomRight(), keys.ShiftModifier)
    window.playback.pause()
    window.scene.settle()
    yield "pick", partial(QTest.mouseClick, view, left, keys.NoModifier, place_of(view.content.picture.points))
    table, start = window.document.table, place_of(view.content.selected)
    yield "drag a point", partial(drag, start, start + QPoint(0, 40))
    assert window.document.table is not table


def gestures(window, folder):
    """Each one's kind, its name, and what it does, in an order in which each finds what it needs."""
    panel, document, view = window.table, window.document, window.table.view
    do, length = partial(command, window), len(document.table)
    undo, redo = (window.findChild(QAction, name).trigger for name in ("undo", "redo"))
    write_csv(document.table.columns, folder / "data.csv")

    def at(row, column, text):
        return lambda: (view.go_to(row, column), do(text))

    def to(name, act):
        def answer():
            chosen = Mock(return_value=(folder / name, ""))
            with patch("gui.files.save.ask_where", chosen), patch("gui.export.commands.ask_where", chosen):
                act()

        return answer

    def scroll(share):
        for bar in (view.verticalScrollBar(), view.horizontalScrollBar()):
            bar.setValue(int(bar.maximum() * share))

    def enter(bar, *texts):
        for field, text in zip(bar.fields, texts, strict=True):
            field.setText(text)
        bar.entered.emit(False)

    def in_column(index, text):
        return lambda: (view.selectColumn(index), do(text))

    def paste_as_text():
        clipboard = QApplication.clipboard()
        content = clipboard.mimeData()
        for kind in set(content.formats()) - {"text/plain"}:
            content.removeFormat(kind)
        at(1, 0, "Paste")()

    def every_feature(**changes):
        features = document.spec.features
        document.change_model(features=(*(replace(feature, **changes) for feature in features[:3]), *features[3:]))

    yield "open", "open", partial(window.opening.open, folder / "data.csv")
    yield "open", "reload", window.source.reload.trigger
    yield "open", "import settings", window.source.preview.trigger
    window.findChild(ImportDialog).reject()
    for share in (0.5, 1, 0):
        yield "scroll", "scroll", partial(scroll, share)
    yield "edit", "type", lambda: panel.model.setData(panel.model.index(2, 0), "1.5")
    yield "save", "save CSV", to("copy.csv", window.saving.save)
    yield "edit", "select all", view.selectAll
    yield "edit", "copy", partial(do, "Copy")
    yield "edit", "paste", at(1, 0, "Paste")
    yield "undo", "undo paste", undo
    yield "edit", "paste text", paste_as_text
    yield "undo", "undo paste", undo
    yield "edit", "find", partial(enter, panel.find_bar, "nowhere")
    for text in ("Fill Down", "Clear"):
        yield "edit", text.lower(), in_column(0, text)
        yield "undo", f"undo {text.lower()}", undo
    yield "arrange", "delete column", at(0, 0, "Delete Columns")
    yield "arrange", "formula", partial(enter, panel.formula_bar, "ratio", "x1 / x2")
    yield "arrange", "delete all rows", in_column(0, "Delete Rows")
    for name in ("deleting all rows", "formula", "deleting a column"):
        yield "undo", f"undo {name}", undo
    for name, act in mouse_gestures(window):
        yield "scene", name, act
    yield "arrange", "sort", at(0, 0, "Sort Descending")
    yield "arrange", "filter", partial(enter, panel.filter_bar, f"x2 > {np.min(document.table.columns[2].values)}")
    yield "arrange", "add row", partial(do, "Add Row")
    yield "arrange", "insert row", at(length // 2, 0, "Insert Rows Above")
    yield "arrange", "delete row", at(3, 0, "Delete Rows")
    yield "arrange", "exclude row", at(3, 0, "Exclude or Include Rows")
    yield "arrange", "retype as text", at(0, 0, "Text")
    yield "arrange", "retype as numbers", at(0, 0, "Number")
    for name, act in (("undo", undo), ("redo", redo)):
        for _ in range(8 if len(document.table.columns) < 100 else 2):
            yield "undo", name, act
    yield "model", "drop a feature", lambda: document.change_model(features=document.spec.features[:-1])
    yield "model", "show terms", partial(window.model.more.restore_view, True)
    yield "model", "squares", partial(every_feature, degree=2)
    yield "model", "ridge", partial(document.change_model, penalty="ridge", strength=0.1)
    yield "model", "no penalty", partial(document.change_model, penalty="none")
    yield "model", "scaling", partial(document.change_descent, scaling="range")
    yield "model", "mini-batch", partial(document.change_descent, method="minibatch")
    yield "model", "batch", partial(document.change_descent, method="batch")
    for name in [*list(window.views.pages)[1:], "model"]:
        yield "tabs", f"{name} tab", partial(window.views.open, name)
    yield "tabs", "race", lambda: window.playback.race(optimisers(window.playback.timeline.run.setup))
    window.playback.race([])
    yield "save", "autosave", window.autosave.keep
    yield "save", "save project", to("work.planefit", window.saving.save_as)
    yield "save", "export CSV", to("fitted.csv", window.exporting.data)
    yield "save", "export trace", to("trace.csv", window.exporting.trace)
    yield "save", "export script", to("fit.py", window.exporting.script)
    yield "pictures", "HTML report", to("report.html", window.exporting.report)
    yield "pictures", "PDF report", to("report.pdf", window.exporting.report)
    yield "pictures", "animation", to("descent.gif", window.exporting.animation)

    def export_for_a_while():
        window.exporting.data()
        QTimer.singleShot(1000, window.saving.lane.cancel)

    yield "save", "export Excel", to("fitted.xlsx", export_for_a_while)
    yield "open", "open project", partial(window.opening.open, folder / "work.planefit")


def other_models(window, length, width):
    document, random = window.document, np.random.default_rng(2)
    numbers = {f"x{j}": random.normal(size=length) for j in range(width)}
    level = sum(numbers.values()) / len(numbers) + random.normal(size=length)
    shops = np.char.add("shop ", np.arange(500).astype(str))[random.integers(min(500, length // 2), size=length)]
    table = Table.from_columns(numbers | {"shop": shops, "yes": (level > 0) * 1.0, "y": np.exp(level)})

    def type_formula(target):
        field = window.findChild(FormulaField)
        field.selectAll()
        field.insertPlainText(f"{target} ~ {' + '.join(numbers)}")
        QTest.keyClick(field, Qt.Key.Key_Return)

    yield "terms", "another table", lambda: document.replace(new_project(table))
    yield "terms", "show the formula", partial(window.model.more.restore_view, True)
    yield "terms", "log target", partial(type_formula, "log(y)")
    assert document.spec.log_target
    yield "terms", "clusters", partial(document.change_model, cluster=table.named("shop").id)
    yield "terms", "yes or no", partial(type_formula, "yes")
    assert document.spec.family == "logistic"
    for name in ("what_if", "diagnostics", "model"):
        yield "terms", f"{name} tab, yes or no", partial(window.views.open, name)
    yield "terms", "hold out", lambda: (command(window, "Hold Out Rows…"), window.findChild(HoldOutDialog).accept())
    yield "terms", "full screen", window.full_screen.command.trigger
    yield "terms", "leave full screen", window.full_screen.leave


def over_time(window, length):
    """Receipts of twenty years, or of fewer days if they are few."""
    random = np.random.default_rng(3)
    days = np.sort(np.arange(max(length, 120)) % min(7305, max(length // 2, 60)))
    sales = 100 + days / 100 + 10 * (days % 7) + random.normal(size=len(days))
    date, amount = Table.from_columns({"date": 38353.0 + days, "sales": sales}).columns

    def total():
        command(window, "Total by Period…")
        dialog = window.findChild(TotalDialog)
        dialog.every.show_value("day")
        dialog.findChild(QDialogButtonBox).accepted.emit()

    yield (
        "time",
        "receipts",
        lambda: window.document.replace(new_project(Table.of([replace(date, kind="date"), amount]))),
    )
    yield "time", "total by day", total
    assert window.fit.chart.isVisible()
    for name in ("inference", "forecasts", "model"):
        yield "time", f"{name} tab, over time", partial(window.views.open, name)

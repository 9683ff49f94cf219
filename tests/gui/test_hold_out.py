"""Holding rows out in the window, with real clicks. The data are made up."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from pytest import approx

from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.project.archive import load_project, save_project
from gui.pages.compare.learning_curve import LearningCurvePage
from gui.panels.hold_out import HoldOutDialog
from gui.plots.cost import CostPanel


def overfitted(rows=40, features=24):
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, features))
    return Table.from_columns({f"x{k}": x[:, k] for k in range(features)} | {"y": x[:, 0] + random.normal(size=rows)})


def hold_out(qtbot, bench, way):
    dialog = HoldOutDialog(None, bench.document, bench.selection)
    dialog.open()
    qtbot.mouseClick(
        dialog.ways[way], Qt.MouseButton.LeftButton, pos=dialog.ways[way].rect().adjusted(8, 8, 0, 0).topLeft()
    )
    qtbot.mouseClick(dialog.apply, Qt.MouseButton.LeftButton)
    bench.settle()
    return np.flatnonzero(bench.document.table.held_out).tolist()


def test_each_way_is_one_undo_step_and_the_project_keeps_the_rows(qtbot, bench, tmp_path):
    bench.open(overfitted(features=2))
    assert len(hold_out(qtbot, bench, "random")) == 8
    assert hold_out(qtbot, bench, "last") == list(range(32, 40))
    bench.selection.select(np.array([3, 7]))
    assert hold_out(qtbot, bench, "selected") == [3, 7]
    assert hold_out(qtbot, bench, "none") == []
    bench.document.history.undo()
    bench.settle()
    assert bench.session.snapshot.current.fit.count == 38
    save_project(tmp_path / "kept.planefit", bench.document.project)
    assert np.flatnonzero(load_project(tmp_path / "kept.planefit").project.table.held_out).tolist() == [3, 7]


@pytest.mark.parametrize("quick", [True, False])
def test_the_costs_part_and_the_best_step_is_marked(qtbot, bench, monkeypatch, quick):
    monkeypatch.setattr("gui.plots.held_out_cost.is_quick", lambda _cells: quick)
    qtbot.addWidget(panel := CostPanel(bench.playback))
    bench.open(overfitted())
    assert not panel.held_out.curve.isVisible()
    hold_out(qtbot, bench, "last")
    bench.playback.run_from_zero()
    bench.settle()
    history, table = bench.playback.timeline.history, bench.document.table
    rows = np.column_stack([np.ones(40), *(column.values for column in table.columns)])[32:]
    steps = [history.at(step).fit.coefficients for step in range(history.last_step + 1)]
    costs = ((steps @ rows[:, :-1].T - rows[:, -1]) ** 2).mean(axis=1) / 2
    qtbot.waitUntil(lambda: 10 ** panel.held_out.curve.getData()[1][-1:] == approx(costs[-1:]))
    assert panel.held_out.best_step == costs.argmin() < history.last_step / 2
    panel.gap.click()
    assert not panel.held_out.curve.isVisible()


def test_the_learning_curve_closes_as_rows_are_added(qtbot, bench):
    bench.open(overfitted(200, 3))
    qtbot.addWidget(page := LearningCurvePage(bench.session))
    page.show()
    qtbot.waitUntil(lambda: bool(page.plot.curves))
    training, validated = (curve.getData()[1] for curve in page.plot.curves)
    assert validated[0] - training[0] > 1 > 0.1 > validated[-1] - training[-1] > 0


def test_a_rows_own_menu_offers_to_hold_it_out(user, qapp):
    header = user.grid.verticalHeader()
    header.customContextMenuRequested.emit(header.rect().topLeft())
    offered = [action.objectName() for action in qapp.activePopupWidget().actions()]
    qapp.activePopupWidget().close()
    assert "hold_out" in offered


def test_in_a_race_the_held_out_cost_is_the_followed_entrants(qtbot, bench):
    qtbot.addWidget(panel := CostPanel(bench.playback))
    bench.open(overfitted(features=2))
    hold_out(qtbot, bench, "last")
    bench.playback.race([(name, DescentSettings(name)) for name in ("batch", "momentum")])
    bench.settle()
    bench.playback.follow(1)
    qtbot.waitUntil(lambda: "held out (momentum)" in panel.held_out.legend()[0][0])
    assert panel.held_out.curve.opts["pen"].color() == panel.curves[1].opts["pen"].color()

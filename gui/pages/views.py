"""The views that fill the middle of the window, and their pages. A page is built only when it is first opened."""

# ruff: noqa: PLC0415
from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from engine.text.translation import _
from gui.pages.base import LazyPage
from gui.state.checks import Checks
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.state.step_estimate import StepEstimator
from gui.state.suggestions import Suggestions
from gui.widgets.controls import action, button, row_of
from gui.widgets.tab_row import TabRow
from gui.widgets.view_state import restore

_HIDING_THEIR_OWN = ("model", "landscape", "coach", "race", "working")
"""These pages leave out the exact answer while it is hidden. Every other page is covered."""


@dataclass(frozen=True)
class ForecastCommands:
    predict_file: Callable[[], object]
    save: Callable[[], object]
    save_fitted: Callable[[], object]


class Views(QStackedWidget):
    page_changed = Signal()
    saving_plot_asked = Signal()
    height_changed = Signal()

    def __init__(
        self,
        playback: Playback,
        selection: Selection,
        step_estimate: StepEstimator,
        scene: QWidget,
        forecasting: ForecastCommands,
        checks: Checks,
        suggestions: Suggestions,
    ) -> None:
        super().__init__()
        self._playback, session = playback, playback.session
        self._selection, self._step_estimate, self._forecasting = selection, step_estimate, forecasting
        self._checks, self._suggestions = checks, suggestions
        self.row = TabRow(_("Views"), major=True)
        self.pages: dict[str, LazyPage] = {}
        self.commands: list[QAction] = []
        self._names: list[str] = []
        self._has_rows = False
        """Whether the last analysis had rows to forecast or solve."""
        self._add("fit", _("Fit"), _("What does it look like?"), {"model": ""})
        self.pages["model"].setWidget(scene)
        self._add("explain", _("Explain"), _("What matters, and by how much?"), {"inference": ""})
        self._add("predict", _("Predict"), _("What if?"), {"what_if": _("What If"), "forecasts": _("Forecasts")})
        self._offer_second_file()
        session.analysed.connect(self._follow_model)
        session.hiding_changed.connect(self._cover_pages)
        self._add("check", _("Check"), _("Can I trust it?"), {"diagnostics": _("Findings"), "pairs": _("Pairs")})
        compare = {
            "comparison": _("Models"),
            "suggested": _("Suggested"),
            "paper": _("Table for a Paper"),
            "penalty": _("Penalty"),
            "learning_curve": _("Learning Curve"),
        }
        self._add("compare", _("Compare"), _("Which model?"), compare)
        descent = {"landscape": _("Landscape"), "coach": _("Coach"), "race": _("Race"), "working": _("Working")}
        self._add("descent", _("Descent"), _("Why does it converge, or not?"), descent)
        self.row.currentChanged.connect(self.setCurrentIndex)
        self.currentChanged.connect(self.page_changed)

    @property
    def view(self) -> str:
        return self._names[self.currentIndex()]

    @property
    def has_descent(self) -> bool:
        """Whether descent's controls and cost plot belong under the view on show."""
        return self.view in ("fit", "descent")

    @property
    def shows_only_cost(self) -> bool:
        """Whether the page on show has no picture but the cost plot under it."""
        return self.front in ("race", "coach")

    @property
    def figure(self) -> QWidget:
        """The page on show, for a picture. Of a race, only its standings."""
        page = self.pages[self.front]
        return getattr(page.widget(), "standings", page)

    @property
    def needed_height(self) -> int | None:
        """Of a race's page, which leaves the rest to the cost plot."""
        page = self.pages["race"]
        if self.front != "race" or not self._playback.timeline.entrants or not (content := page.widget()):
            return None
        return page.mapTo(self, QPoint()).y() + content.heightForWidth(page.viewport().width()) + 4

    @property
    def front(self) -> str:
        """The page on show."""
        front = self.currentWidget()
        front = front.currentWidget() if isinstance(front, QTabWidget) else front
        return next(name for name, page in self.pages.items() if page is front)

    def open(self, name: str) -> Any:
        """Show a page, or a view at its last page, and return the page's content."""
        if name == "what_if" and self._playback.session.document.spec.time is not None:
            name = "forecasts"
        if name in self.pages:
            page: QWidget = self.pages[name]
            index = next(k for k in range(self.count()) if (view := self.widget(k)) and view.isAncestorOf(page))
            if isinstance(tabs := self.widget(index), QTabWidget):
                tabs.setCurrentWidget(page)
        else:
            index = self._names.index(name)
        self.row.setCurrentIndex(index)
        return self.pages[self.front].widget()

    def view_state(self) -> dict[str, Any]:
        """Only the model's present terms are named, so that a project keeps no name of a deleted column."""
        pages = {name: page.view_state() for name, page in self.pages.items() if name != "model"}
        analysis = self._playback.snapshot.current
        if isinstance(state := pages["landscape"], dict) and isinstance(terms := state.get("terms"), list):
            present = analysis.design.encoding.labels if analysis else ()
            pages["landscape"] = state | {"terms": [term for term in terms if term in present]}
        return {"front": self.front, "pages": pages}

    def restore_view(self, state: dict[str, Any]) -> None:
        restore({name: page for name, page in self.pages.items() if name != "model"}, state["pages"])
        self.open(state["front"])

    def _add(self, name: str, title: str, question: str, pages: dict[str, str]) -> None:
        """`pages` has their titles, by the names that lessons and projects use."""
        tabs = QTabWidget()
        tabs.setTabBar(TabRow(title))
        tabs.setDocumentMode(True)
        tabs.tabBar().setDrawBase(False)
        tabs.setTabBarAutoHide(True)
        for page, text in pages.items():
            self.pages[page] = LazyPage(partial(self._build, page))
            tabs.addTab(self.pages[page], text)
        tabs.currentChanged.connect(self.page_changed)
        self._names.append(name)
        command = action(self, title, partial(self.open, name), f"Ctrl+{len(self._names)}", f"view_{name}")
        self.commands.append(command)
        self.addWidget(tabs)
        self.row.setTabToolTip(self.row.addTab(title), f"{question} ({command.shortcut().toString()})")

    def show_tabs(self, wanted: bool) -> None:
        for tabs in self.findChildren(QTabWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            tabs.tabBar().setVisible(wanted and tabs.count() > 1)

    def _cover_pages(self) -> None:
        text = _("This page would give away the exact answer, which is hidden. F12 shows it.")
        for name, page in self.pages.items():
            page.cover(text if self._playback.session.answer_hidden and name not in _HIDING_THEIR_OWN else "")

    def _follow_model(self) -> None:
        """Over time, the future rows of the table are the what-if. Predict opens on any rows that await an answer."""
        if analysis := self._playback.snapshot.analysis:
            tabs = self.widget(self._names.index("predict"))
            assert isinstance(tabs, QTabWidget)
            if analysis.series:
                tabs.setCurrentWidget(self.pages["forecasts"])
            elif (has_rows := bool(len(analysis.forecasts.rows) or len(analysis.samples))) != self._has_rows:
                self._has_rows = has_rows
                if self.view != "predict":
                    tabs.setCurrentWidget(self.pages["forecasts" if has_rows else "what_if"])
            tabs.setTabVisible(tabs.indexOf(self.pages["what_if"]), analysis.series is None)

    def _offer_second_file(self) -> None:
        """Beside the tabs of the view last added, but for the page that has the button itself."""
        tabs = self.widget(self.count() - 1)
        offer = button(_("Predict Another File…"), self._forecasting.predict_file)
        assert isinstance(tabs, QTabWidget)
        tabs.setCornerWidget(corner := row_of(offer, stretch=False))
        corner.setContentsMargins(0, 0, 9, 0)
        self.page_changed.connect(lambda: offer.setVisible(self.front != "forecasts"))

    def _build(self, name: str) -> QWidget:
        """A page's module is loaded with it: together they would add a twentieth to the launch."""
        playback, session = self._playback, self._playback.session
        match name:
            case "inference":
                from gui.pages.inference import InferencePage

                return InferencePage(session)
            case "what_if":
                from gui.pages.what_if.page import WhatIfPage

                return WhatIfPage(session, self._selection)
            case "forecasts":
                from gui.pages.forecasts import ForecastsPage

                commands = self._forecasting
                return ForecastsPage(session, commands.predict_file, commands.save, commands.save_fitted)
            case "diagnostics":
                from gui.pages.diagnostics import DiagnosticsPage

                return DiagnosticsPage(session, self._selection, self._checks)
            case "pairs":
                from gui.pages.pairs import PairsPage

                return PairsPage(session, self._selection)
            case "comparison":
                from gui.pages.compare.comparison import ComparisonPage

                return ComparisonPage(session)
            case "suggested":
                from gui.pages.compare.suggested import SuggestedPage

                return SuggestedPage(self._suggestions)
            case "paper":
                from gui.pages.compare.paper import PaperPage

                return PaperPage(session)
            case "penalty":
                from gui.pages.compare.penalty import PenaltyPage

                return PenaltyPage(session)
            case "learning_curve":
                from gui.pages.compare.learning_curve import LearningCurvePage

                return LearningCurvePage(session)
            case "landscape":
                from gui.pages.landscape import LandscapePage

                return LandscapePage(playback)
            case "coach":
                from gui.pages.coach import CoachPage

                return CoachPage(playback, self._step_estimate)
            case "race":
                from gui.pages.race import RacePage

                page = RacePage(playback)
                page.saving_asked.connect(self.saving_plot_asked)
                page.rearranged.connect(self.height_changed, Qt.ConnectionType.QueuedConnection)
                return page
            case "working":
                from gui.pages.worked_step import WorkingPage

                return WorkingPage(playback)
        raise KeyError(name)

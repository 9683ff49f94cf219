"""The tabs themselves. A page is imported and built only when it is first opened."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from engine.text.translation import _
from gui.pages.base import LazyPage
from gui.pages.model import ModelPage
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.state.step_estimate import StepEstimator
from gui.widgets.view_state import restore


class Tabs(QTabWidget):
    page_changed = Signal()

    def __init__(self, playback: Playback, selection: Selection, step_estimate: StepEstimator) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName(_("Side panels"))
        self._playback, self._selection, self._step_estimate = playback, selection, step_estimate
        self.model = ModelPage(playback, lambda: self.open("diagnostics"))
        self.pages = {"model": LazyPage(lambda: self.model)}
        self.pages["model"].setWidget(self.model)
        self.addTab(self.pages["model"], _("Model"))
        statistics = {
            "inference": _("Inference"),
            "diagnostics": _("Diagnostics"),
            "pairs": _("Pairs"),
            "comparison": _("Compare"),
            "penalty": _("Penalty"),
        }
        self._add_group(_("Statistics"), statistics, self._statistics_page)
        lab = {"coach": _("Coach"), "landscape": _("Landscape"), "race": _("Race"), "working": _("Working")}
        self._add_group(_("Descent lab"), lab, self._lab_page)
        self.currentChanged.connect(self.page_changed)

    def open(self, name: str) -> Any:
        """Bring a page to the front and return its content."""
        page: QWidget = self.pages[name]
        for tabs in [self, *self.findChildren(QTabWidget)]:
            tabs.setCurrentIndex(
                next((k for k in range(tabs.count()) if _holds(tabs.widget(k), page)), tabs.currentIndex())
            )
        return self.pages[name].widget()

    @property
    def front(self) -> str:
        front = self.currentWidget()
        front = front.currentWidget() if isinstance(front, QTabWidget) else front
        return next(name for name, page in self.pages.items() if page is front)

    def view_state(self) -> dict[str, Any]:
        """Only the model's present terms are named, so that a project keeps no name of a deleted column."""
        pages, analysis = (
            {name: page.view_state() for name, page in self.pages.items()},
            self._playback.snapshot.current,
        )
        if isinstance(state := pages["landscape"], dict) and isinstance(terms := state.get("terms"), list):
            present = analysis.design.encoding.labels if analysis else ()
            pages["landscape"] = state | {"terms": [term for term in terms if term in present]}
        return {"front": self.front, "pages": pages}

    def restore_view(self, state: dict[str, Any]) -> None:
        restore(self.pages, state["pages"])
        self.open(state["front"])

    def _add_group(self, title: str, titles: dict[str, str], build: Callable[[str], QWidget]) -> None:
        group = QTabWidget(documentMode=True)
        group.setAccessibleName(title)
        for name, text in titles.items():
            self.pages[name] = LazyPage(partial(build, name))
            group.addTab(self.pages[name], text)
        self.addTab(group, title)
        group.currentChanged.connect(self.page_changed)

    def _statistics_page(self, name: str) -> QWidget:
        session = self._playback.session
        if name == "inference":  # It has no plots, so it need not wait for their modules.
            from gui.pages.inference import InferencePage

            return InferencePage(session)
        from gui.pages.comparison import ComparisonPage
        from gui.pages.diagnostics import DiagnosticsPage
        from gui.pages.pairs import PairsPage
        from gui.pages.penalty import PenaltyPage

        if name in ("diagnostics", "pairs"):
            return (PairsPage if name == "pairs" else DiagnosticsPage)(session, self._selection)
        return (PenaltyPage if name == "penalty" else ComparisonPage)(session)

    def _lab_page(self, name: str) -> QWidget:
        if name == "landscape":
            from gui.pages.landscape import LandscapePage

            return LandscapePage(self._playback)
        from gui.pages.coach import CoachPage
        from gui.pages.race import RacePage
        from gui.pages.worked_step import WorkingPage

        if name == "coach":
            return CoachPage(self._playback, self._step_estimate)
        return (RacePage if name == "race" else WorkingPage)(self._playback)


def _holds(tab: QWidget | None, page: QWidget) -> bool:
    return tab is not None and (tab is page or tab.isAncestorOf(page))

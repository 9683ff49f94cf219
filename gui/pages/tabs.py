"""The tabs themselves. A page is built only when it is first opened."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from engine.text.translation import _
from gui.pages.base import LazyPage
from gui.pages.coach import CoachPage
from gui.pages.comparison import ComparisonPage
from gui.pages.diagnostics import DiagnosticsPage
from gui.pages.inference import InferencePage
from gui.pages.model import ModelPage
from gui.pages.pairs import PairsPage
from gui.pages.penalty import PenaltyPage
from gui.pages.race import RacePage
from gui.pages.worked_step import WorkingPage
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.state.step_estimate import StepEstimator
from gui.widgets.view_state import restore


class Tabs(QTabWidget):
    page_changed = Signal()

    def __init__(self, playback: Playback, selection: Selection, step_estimate: StepEstimator) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName(_("Side panels"))
        self._playback = playback
        self.model = ModelPage(playback, lambda: self.open("diagnostics"))
        self.pages = {"model": LazyPage(lambda: self.model)}
        self.pages["model"].setWidget(self.model)
        self.addTab(self.pages["model"], _("Model"))
        session = playback.session
        self._add_group(
            _("Statistics"),
            inference=(_("Inference"), lambda: InferencePage(session)),
            diagnostics=(_("Diagnostics"), lambda: DiagnosticsPage(session, selection)),
            pairs=(_("Pairs"), lambda: PairsPage(session, selection)),
            comparison=(_("Compare"), lambda: ComparisonPage(session)),
            penalty=(_("Penalty"), lambda: PenaltyPage(session)),
        )
        self._add_group(
            _("Descent lab"),
            coach=(_("Coach"), lambda: CoachPage(playback, step_estimate)),
            landscape=(_("Landscape"), self._landscape),
            race=(_("Race"), lambda: RacePage(playback)),
            working=(_("Working"), lambda: WorkingPage(playback)),
        )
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
        pages = {name: page.view_state() for name, page in self.pages.items()}
        analysis = self._playback.snapshot.current
        if isinstance(state := pages["landscape"], dict) and isinstance(terms := state.get("terms"), list):
            present = analysis.design.encoding.labels if analysis else ()
            pages["landscape"] = state | {"terms": [term for term in terms if term in present]}
        return {"front": self.front, "pages": pages}

    def restore_view(self, state: dict[str, Any]) -> None:
        restore(self.pages, state["pages"])
        self.open(state["front"])

    def _add_group(self, title: str, **pages: tuple[str, Callable[[], QWidget]]) -> None:
        group = QTabWidget(documentMode=True)
        group.setAccessibleName(title)
        for name, (text, build) in pages.items():
            self.pages[name] = LazyPage(build)
            group.addTab(self.pages[name], text)
        self.addTab(group, title)
        group.currentChanged.connect(self.page_changed)

    def _landscape(self) -> QWidget:
        from gui.pages.landscape import LandscapePage  # noqa: PLC0415  # It would slow the launch.

        return LandscapePage(self._playback)


def _holds(tab: QWidget | None, page: QWidget) -> bool:
    return tab is not None and (tab is page or tab.isAncestorOf(page))

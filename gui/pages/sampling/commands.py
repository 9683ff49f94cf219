"""The commands for made-up data and sampling again, and the two panels that appear once they are in use."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLayout, QVBoxLayout, QWidget

from engine.analysis.sampling.made_up import made_up_project
from engine.model.sampling.generator import Generator
from engine.project.source import Opened
from engine.text.translation import _
from gui.pages.views import Views
from gui.state.sampling import Sampling
from gui.widgets.controls import action

_SOME, _RESAMPLES = 100, 2000


class SamplingCommands(QObject):
    def __init__(self, sampling: Sampling, views: Views, adopt: Callable[[Opened, str], bool], parent: QWidget) -> None:
        """`adopt` opens a project, after asking about unsaved work."""
        super().__init__(parent)
        self._sampling, self._views, self._adopt = sampling, views, adopt
        self.sliders: QWidget | None = None
        self.plots: QWidget | None = None
        self._hidden_count: int | None = None
        """How many samples there were when descent took their pane back."""
        self.above_table, self._lower = QWidget(), QVBoxLayout()
        QVBoxLayout(self.above_table).setContentsMargins(0, 0, 0, 0)
        self.above_table.hide()
        draw, bootstrap = partial(self._in_fit, sampling.draw), partial(self._in_fit, sampling.bootstrap)
        self.actions = [
            action(parent, _("&Make Up Data"), self.make_up, "", "make_up_data"),
            action(parent, _("Sample &Again"), partial(draw, 1), "F9", "sample_again"),
            action(parent, _("Sample 100 &Times"), partial(draw, _SOME), "Shift+F9", "sample_often"),
            action(parent, _("&Bootstrap 2,000 Times"), partial(bootstrap, _RESAMPLES), "", "bootstrap"),
        ]
        sampling.document.changed.connect(self._follow)
        sampling.changed.connect(self._follow)
        views.page_changed.connect(self._follow)

    def in_place_of(self, descent: QWidget) -> QWidget:
        """A pane that shows the samples while Fit has any, until descent is started."""
        pane = QWidget()
        pane.setLayout(self._lower)
        self._lower.setContentsMargins(0, 0, 0, 0)
        self._lower.setSizeConstraint(QLayout.SizeConstraint.SetMinAndMaxSize)
        self._lower.addWidget(descent)
        self._descent = descent
        return pane

    def show_descent(self) -> None:
        """Until the samples change."""
        self._hidden_count = self._sampling.count
        self._follow()

    def make_up(self) -> None:
        if self._adopt(Opened(made_up_project(Generator())), _("Made-up data")):
            self._views.open("fit")

    def _in_fit(self, run: Callable[[int], None], count: int) -> None:
        """New made-up samples show in every view, but resamples only in these."""
        self._hidden_count = None
        run(count)
        self._follow()
        if self._sampling.document.project.bootstrap and self._views.view not in ("fit", "explain"):
            self._views.open("fit")

    def _follow(self) -> None:
        made_up = self._sampling.document.project.generator is not None
        if made_up and self.sliders is None and (layout := self.above_table.layout()):
            from gui.pages.sampling.generator import GeneratorPanel  # noqa: PLC0415 (it would slow the launch)

            self.sliders = GeneratorPanel(self._sampling)
            layout.addWidget(self.sliders)
        self.above_table.setVisible(made_up)
        if self._hidden_count != self._sampling.count:
            self._hidden_count = None
        wanted = bool(self._sampling.count) and self._hidden_count is None
        wanted &= self._views.view == "fit" and not self._sampling.answer_hidden
        if wanted and self.plots is None:
            from gui.pages.sampling.plots import SamplesPanel  # noqa: PLC0415 (likewise)

            self.plots = SamplesPanel(self._sampling)
            self._lower.addWidget(self.plots)
        if self.plots:
            self._descent.setVisible(not wanted)
            self.plots.setVisible(wanted)

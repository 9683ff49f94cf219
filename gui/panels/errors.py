"""The choice of standard errors, with the column of the clusters or the number of lags."""

from typing import cast

from PySide6.QtWidgets import QHBoxLayout, QWidget

from engine.model.covariance.kinds import HC1, HC3, Classic, Clustered, NeweyWest
from engine.model.editing import possible_clusters
from engine.model.spec import Errors
from engine.text.translation import _
from gui.state.document import Document
from gui.widgets.controls import Choice, NumberField, label


class ErrorControls(QWidget):
    """They follow the document, and not the analysis, so that a choice which was refused can be changed."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        kinds = Classic, HC1, HC3, Clustered, NeweyWest
        self.kind = Choice(_("Standard errors"), {kind.name: _(kind.label) for kind in kinds})
        self.cluster = Choice(_("Column of the clusters"))
        self.cluster.setMinimumContentsLength(7)
        self.lags = NumberField(_("Lags"), lambda value: value >= 0 and value % 1 == 0, _("Type a whole number."))
        self.lags.setPlaceholderText(_("auto"))
        self.lags.setFixedWidth(56)
        self._by, self._lags = (label(text, muted=True, wrap=False) for text in (_("by"), _("Lags")))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(label(_("Standard errors"), muted=True, wrap=False))
        for widget in (self.kind, self._by, self.cluster, self._lags, self.lags):
            layout.addWidget(widget)
        self.kind.chosen.connect(self._choose)
        self.cluster.chosen.connect(self._cluster_by)
        self.lags.entered.connect(lambda lags: document.change_model(lags=None if lags is None else int(lags)))
        document.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        spec = self._document.spec
        self.kind.show_value(spec.errors if spec.cluster is None else Clustered.name)
        self.lags.show_value(spec.lags)
        self._show_parameter()

    def _show_parameter(self) -> None:
        if self.kind.value == Clustered.name:
            spec = self._document.spec
            self.cluster.offer({column.id: column.name for column in possible_clusters(self._document.table, spec)})
            self.cluster.show_value(spec.cluster)
        for widget in (self._by, self.cluster):
            widget.setVisible(self.kind.value == Clustered.name)
        for other in (self._lags, self.lags):
            other.setVisible(self.kind.value == NeweyWest.name)

    def _choose(self, kind: str) -> None:
        """Clustering starts only once its column is chosen."""
        self._show_parameter()
        if kind != Clustered.name:
            self._document.set_model(self._document.spec.with_errors(cast(Errors, kind)))
        elif self._document.spec.cluster is None:
            self.cluster.setFocus()

    def _cluster_by(self, column: int) -> None:
        self._document.set_model(self._document.spec.clustered_by(column))

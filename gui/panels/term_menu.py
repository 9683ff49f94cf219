"""The menu beside a feature, which says how it enters the model: its shape, lags and products, and suggestions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.suggestion.offer import gaining
from engine.analysis.suggestion.result import Gain
from engine.model.formula.writing import part_text
from engine.model.shaping import (
    features_of,
    products_on_offer,
    reshaped,
    toggling_lag,
    toggling_product,
    toggling_season,
    with_reference,
    without_trend,
)
from engine.model.spec import Feature, ModelSpec
from engine.model.terms.basis import Basis
from engine.model.terms.season import SEASON_TITLES
from engine.output.suggestion.sentences import gain_in_brief
from engine.text.format import one_line
from engine.text.translation import _
from gui.state.document import Document

_DEGREES = range(2, 7)
_SPLINE_TERMS = range(2, 9)
_LAGS = 0, 1, 2, 3, 4, 7, 12
_MOST_ENTRIES = 25


class _Entry(NamedTuple):
    text: str
    ticked: bool
    model: Callable[[], ModelSpec]
    exclusive: bool = False


class TermMenu(QMenu):
    def __init__(
        self, parent: QWidget, document: Document, analysis: Analysis | None, column: int, gain: Gain | None = None
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document, self._column = document, column
        self._table, self._spec = table, spec = document.table, document.spec
        self._features = features_of(spec, column)
        document.changed.connect(self.close)
        if gain and (brief := gain_in_brief(gain)):
            text = _("Add {terms} ({gain})").format(terms=part_text(table, gain.feature), gain=brief)
            self._fill(self, [_Entry(text, False, partial(gaining, table, spec, gain.feature))])
            self.addSeparator()
        if (kind := table.column(column).kind) != "text":
            self._add_shapes(with_logarithm=kind == "number")
        is_category = kind == "text" or any(feature.category for feature in self._features)
        inputs = analysis.design.encoding.inputs if analysis and is_category else ()
        references = analysis.design.encoding.references if analysis and inputs else {}
        categories = [source for source in inputs if source.column == column and source.name in references]
        for source in categories:
            title = _("Reference level") + (f": {source.name}" if len(categories) > 1 else "")
            self._add_list(self, title, partial(self._references, source, references[source.name]))
        self.addSeparator()
        if kind == "date" or any(feature.season for feature in self._features):
            self._add_list(self, _("Season"), self._seasons)
        self._add_list(self, _("Lag"), self._lags)
        if self._features and spec.feature_columns != [column]:
            self._add_list(self, _("Product with"), self._products)
        if column != spec.target:
            self.addSeparator()
            insisted, barred = column in spec.insisted, column in spec.barred
            insist = _Entry(_("Insist on It in Suggestions"), insisted, partial(spec.insisting, column, not insisted))
            bar = _Entry(_("Bar It from Suggestions"), barred, partial(spec.barring, column, not barred))
            self._fill(self, [insist, bar])

    def _add_shapes(self, with_logarithm: bool) -> None:
        plain, features = Feature(self._column), [feature for feature in self._features if not feature.season]

        def entry(text: str, ticked: bool, shape: Feature) -> _Entry:
            return _Entry(text, ticked, partial(reshaped, self._table, self._spec, shape), exclusive=True)

        straight = any(replace(feature, lag=0, clip=False, margin=0) == plain for feature in features)
        self._fill(self, [entry(_("Straight"), straight, plain)])
        if with_logarithm:
            self._fill(self, [entry(_("Logarithm"), any(f.log for f in features), replace(plain, log=True))])
        degree, terms = max((f.degree for f in features), default=1), max((f.spline for f in features), default=0)
        powers = [
            entry(_("Up to {degree}").format(degree=each), each == degree, replace(plain, degree=each))
            for each in sorted({*_DEGREES, degree} - {1})
        ]
        splines = [
            entry(_("{count} terms").format(count=each), each == terms, replace(plain, spline=each))
            for each in sorted({*_SPLINE_TERMS, terms} - {0, 1})
        ]
        self._add_list(self, _("Powers"), lambda: powers, ticked=degree > 1)
        self._add_list(self, _("Spline"), lambda: splines, ticked=terms > 0)
        self._fill(self, [entry(_("Category"), any(f.category for f in features), replace(plain, category=True))])
        if len(features) < len(self._features):
            alone = partial(without_trend, self._spec, self._column)
            self._fill(self, [_Entry(_("Seasons only"), not features, alone, exclusive=True)])

    def _references(self, source: Basis, reference: str) -> list[_Entry]:
        choose = partial(with_reference, self._spec, source.features)
        levels = zip(source.levels, source.level_labels, strict=True)
        return [_Entry(label, level == reference, partial(choose, level), True) for level, label in levels]

    def _seasons(self) -> list[_Entry]:
        toggle = partial(toggling_season, self._table, self._spec, self._column)
        return [
            _Entry(_(title), any(feature.season == name for feature in self._features), partial(toggle, name))
            for name, title in SEASON_TITLES.items()
        ]

    def _lags(self) -> list[_Entry]:
        used = {feature.lag for feature in self._features}
        return [
            _Entry(
                _("Lag {rows}").format(rows=lag) if lag else _("The same row"),
                lag in used,
                partial(toggling_lag, self._table, self._spec, self._column, lag),
            )
            for lag in sorted({*_LAGS, *used})
            if lag or self._column != self._spec.target
        ]

    def _products(self) -> list[_Entry]:
        return [
            _Entry(part_text(self._table, product), used, partial(toggling_product, self._spec, product))
            for product, used in products_on_offer(self._spec, self._column).items()
        ]

    def _add_list(
        self, parent: QMenu, title: str, entries: Callable[[], list[_Entry]], ticked: bool | None = None
    ) -> None:
        """It is filled when it opens."""
        menu = QMenu(self._shown(title), parent)
        parent.addMenu(menu)
        if ticked is not None:
            _tick(parent, menu.menuAction(), ticked, exclusive=True)
        menu.aboutToShow.connect(lambda: self._fill(menu, entries() if menu.isEmpty() else []))

    def _fill(self, menu: QMenu, entries: list[_Entry]) -> None:
        """A long list is cut into submenus."""
        if len(entries) > _MOST_ENTRIES:
            size = max(_MOST_ENTRIES, -(-len(entries) // _MOST_ENTRIES))
            for start in range(0, len(entries), size):
                some = entries[start : start + size]
                self._add_list(menu, f"{some[0].text} … {some[-1].text}", some.copy, any(each.ticked for each in some))
            return
        for entry in entries:
            made = menu.addAction(self._shown(entry.text))
            _tick(menu, made, entry.ticked, entry.exclusive)
            made.triggered.connect(partial(self._choose, entry))

    def _choose(self, entry: _Entry) -> None:
        self._document.set_model(entry.model())

    def _shown(self, text: str) -> str:
        return self.fontMetrics().elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, 360).replace("&", "&&")


def _tick(menu: QMenu, action: QAction, ticked: bool, exclusive: bool) -> None:
    """An exclusive one has a group to itself, as a typed formula can give a column two shapes at once."""
    action.setCheckable(True)
    action.setChecked(ticked)
    if exclusive:
        QActionGroup(menu).addAction(action)

"""How good the model is, in three lines: its typical error, R², and how many things there are to check."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QSizePolicy, QToolButton, QVBoxLayout, QWidget

from engine.analysis.suggestion.offer import Offer
from engine.output.headline import error_meaning, error_scope, fit_in_brief, fit_meaning, on_new_rows, typical_error
from engine.output.validation.held_out import held_out_in_brief, held_out_meaning, unscored_note
from engine.problems import by_kind, in_brief
from engine.text.format import in_sequence
from engine.text.translation import _, ngettext
from gui.state.checks import Checks
from gui.state.session import Session
from gui.theme import colours
from gui.widgets.controls import LEFT, ElidedLabel, plain_tooltip


class _Link(QToolButton):
    """Without a button's padding, so that it lines up with the labels above."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font = self.font()
            font.setUnderline(self.underMouse() or self.hasFocus())
            painter.setFont(font)
            painter.setPen(self.palette().buttonText().color())
            painter.drawText(self.rect(), LEFT, self.text())


class Summary(QWidget):
    def __init__(self, session: Session, checks: Checks, show_checks: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._checks = session, checks
        self._threshold = session.document.project.threshold
        self._awaits_backtest = False
        """Meanwhile the earlier figures stay, greyed."""
        self.error, self.fit, self.held_out = ElidedLabel(bold=True), ElidedLabel(), ElidedLabel(bold=True)
        self.scope = ElidedLabel()
        self._offer: Offer | None = None
        font = self.error.font()
        font.setPointSizeF(font.pointSizeF() * 1.3)
        self.error.setFont(font)
        self.findings = _Link(autoRaise=True)
        self.findings.setObjectName("findings")
        self.findings.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.findings.setCursor(Qt.CursorShape.PointingHandCursor)
        self.findings.clicked.connect(lambda: show_checks())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.setSpacing(1)
        for widget in (self.error, self.scope, self.held_out, self.fit, self.findings):
            layout.addWidget(widget)
        session.analysed.connect(self._show_fit)
        session.hiding_changed.connect(self._show_fit)
        session.document.changed.connect(self._follow_threshold)
        for signal in (checks.changed, session.lesson_changed):
            signal.connect(self._show_findings)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._show_findings()

    def show_beside(self, offer: Offer | None) -> None:
        """While a search's figures are on show, the headline says which rows it is of, and adds the new ones."""
        if offer is not self._offer:
            self._offer = offer
            self._show_fit()

    def _follow_threshold(self) -> None:
        if self._threshold != self._session.document.project.threshold:
            self._show_fit()

    def _show_fit(self) -> None:
        analysis, self._threshold = self._session.snapshot.current, self._session.document.project.threshold
        self.setVisible(analysis is not None and not self._session.answer_hidden)
        self._awaits_backtest = bool(analysis and analysis.series and not analysis.series.is_tested)
        for line in (self.error, self.fit):
            line.setEnabled(not self._awaits_backtest)
        self.held_out.setVisible(bool(analysis and analysis.held_out))
        if analysis and analysis.held_out:
            self.held_out.explanation = in_sequence([held_out_meaning(), *unscored_note(analysis)])
            self.held_out.show_text(held_out_in_brief(analysis, self._threshold))
        searched = analysis and (self._offer or analysis.spec.searched) and analysis.spec.family != "logistic"
        self.scope.setVisible(bool(searched))
        if analysis and not self._awaits_backtest:
            new = on_new_rows(analysis, self._offer)
            self.scope.show_text(error_scope(analysis, new))
            left_out = _("A row is left out where a value that the model needs is blank or unreadable.")
            self.error.explanation = error_meaning(analysis, self._threshold, new)
            self.fit.explanation = in_sequence([fit_meaning(analysis), left_out])
            self.error.show_text(typical_error(analysis, self._threshold))
            self.fit.show_text(fit_in_brief(analysis))

    def _show_findings(self) -> None:
        theme, problems = colours(), self._checks.problems
        if self._awaits_backtest and problems is not None:
            self._show_fit()
        serious = [in_brief(kind) for kind in by_kind(problems or ()) if kind[0].severity != "note"]
        if self._session.drawing or self._session.quiet:  # The warnings would come and go with each new point.
            text, colour = _("See the checks"), theme.muted
        elif problems is None:
            text, colour = _("Checking…"), theme.muted
        elif serious:
            text = "⚠ " + ngettext("{count:,} thing to check", "{count:,} things to check", len(serious))
            colour = theme.warning
        elif any(problem.code == "healthy" for problem in problems):
            text, colour = "✓ " + _("The checks found nothing"), theme.muted
        else:
            text, colour = _("See the checks"), theme.muted
        self.findings.setText(text.format(count=len(serious)) + "  ›")
        self.findings.setToolTip(plain_tooltip("\n\n".join(serious[:4] or [each.message for each in problems or ()])))
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.ButtonText, QColor(colour))
        self.findings.setPalette(palette)

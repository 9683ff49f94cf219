"""The line that says what the search for a model found, with the button that takes it."""

from collections.abc import Callable

from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.output.suggestion.sentences import offer_line, validation_note
from engine.text.translation import _
from gui.state.suggestions import Suggestions
from gui.theme import paint_notice
from gui.widgets.controls import button, label, plain_tooltip, row_of
from gui.widgets.progress import JobProgress


class OfferLine(QWidget):
    def __init__(self, suggestions: Suggestions, show_steps: Callable[[], object] | None = None) -> None:
        """Without `show_steps` it stands above the steps, and also describes a model that is no better."""
        super().__init__()
        self._suggestions, self._always, self._offering = suggestions, show_steps is None, False
        self.setAccessibleName(_("Suggested model"))
        self.progress = JobProgress(suggestions.lane, _("Searching"), bar_width=90)
        self.progress.cancel.clicked.connect(suggestions.keep_best)
        self.sentence = label()
        self.sentence.setMinimumWidth(1)
        self.use = button(_("Use It"), self._use)
        self._buttons = row_of(self.use, *[button(_("See the Steps"), show_steps)] if show_steps else [])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(11, 6, 4, 6)
        layout.setSpacing(4)
        for widget in (self.progress, self.sentence, self._buttons):
            layout.addWidget(widget)
        suggestions.changed.connect(self._show)
        suggestions.session.hiding_changed.connect(self._show)
        self._show()

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_notice(self, "note")

    def _use(self) -> None:
        if offer := self._suggestions.offer:
            self._suggestions.take(offer.suggestion.steps[-1])

    def _show(self) -> None:
        state, text = self._suggestions, ""
        offer, searching, expected = state.offer, state.lane.busy, state.asked or self._always
        model = state.model if offer else None
        taken = offer.step_of(model) if offer and model else None
        if offer is None or taken or model is None or offer.knows(model):
            # While an edited model waits to be validated, the offer stays as it was, so that the panel keeps still.
            self._offering = offer is not None and not taken and offer.improves_on(model)
        further = bool(offer and taken and state.asked and taken is not offer.suggestion.steps[-1])
        if state.refusal and expected:
            text = state.refusal.message
        elif offer and not searching and (expected or taken or self._offering):
            text = offer_line(offer, model, further)
        self.sentence.setText(text)
        self.sentence.setToolTip(plain_tooltip(validation_note(offer.suggestion.validation)) if offer else "")
        self.sentence.setVisible(bool(text))
        self.progress.setVisible(searching)
        can_use = offer and offer.suggestion.found and (further or not taken) and not state.refusal
        self._buttons.setVisible(bool(text and can_use))
        self.setVisible((bool(text) or searching) and not state.session.answer_hidden)

"""Groups of result sections, as a page of the window shows them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from engine.output.results import Results
from engine.output.sections import Group, Part, parts_of, problems_of
from engine.problems import Problem
from gui.panels.notices import Notices
from gui.state.document import Document
from gui.widgets.controls import label
from gui.widgets.result_table import TitledResultTable


@dataclass(frozen=True)
class Content:
    problems: Sequence[Problem]
    parts: Sequence[Part]

    @classmethod
    def of(cls, results: Results, *groups: Group) -> "Content":
        """This computes the sections, so it belongs in a job."""
        return cls(problems_of(results, *groups), parts_of(results, *groups))


class SectionsView(QWidget):
    """The problems, then the tables, each with the notes that follow it."""

    def __init__(self, document: Document, muted_lead: bool = True) -> None:
        super().__init__()
        self.notices = Notices(document)
        self.tables: list[TitledResultTable] = []
        self.notes = [label(muted=muted_lead)]
        """Those before the first table, and those after each."""
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._add(self.notices, self.notes[0])

    def showing(self, content: Content) -> Iterator[None]:
        """Shows the content, a table at each step. Widgets are reused, and so keep their scroll position."""
        tables = [part for part in content.parts if not isinstance(part, str)]
        notes: list[list[str]] = [[]]
        for part in content.parts:
            if isinstance(part, str):
                notes[-1].append(part)
            else:
                notes.append([])
        self.notices.show_problems(content.problems)
        _show_notes(self.notes[0], notes[0])
        for unused in (*self.tables[len(tables) :], *self.notes[len(notes) :]):
            unused.hide()
        for index, table in enumerate(tables):
            if index == len(self.tables):
                self.tables.append(TitledResultTable())
                self.notes.append(label(muted=True))
                self._add(self.tables[-1], self.notes[-1])
            self.tables[index].show_table(table)
            _show_notes(self.notes[index + 1], notes[index + 1])
            yield

    def _add(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self._layout.addWidget(widget)
            widget.hide()


def _show_notes(view: QLabel, notes: list[str]) -> None:
    view.setText("\n".join(notes))
    view.setVisible(bool(notes))

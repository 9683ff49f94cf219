"""The window that shows the manual."""

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import QKeySequence, QResizeEvent, QTextCursor
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QTextBrowser,
    QTextEdit,
    QWidget,
)

from engine import manual
from engine.text.translation import _, language
from gui.theme import colours, faint
from gui.widgets.controls import action, button, label, row_of
from gui.widgets.markdown import blocks, fit_pictures, set_markdown
from resources import MANUAL

_LINK = Qt.ItemDataRole.UserRole
HELP = {
    "inference": "explaining.md#effects",
    "predict": "predicting.md",
    "diagnostics": "checking.md#findings",
    "pairs": "checking.md#findings",
    "comparison": "comparing.md#which-model",
    "suggested": "suggesting.md",
    "paper": "paper.md#a-table-for-a-paper",
    "penalty": "comparing.md#ridge-and-lasso",
    "learning_curve": "comparing.md#the-learning-curve",
    "landscape": "landscape.md",
    "coach": "descent.md#the-lab",
    "race": "descent.md#the-lab",
    "working": "descent.md#the-lab",
}
"""Where the manual opens, by the name of the page or else the view that is on show."""
HELP_OVER_TIME = {
    "model": "forecasting.md",
    "inference": "forecasting.md#see-what-drives-it",
    "forecasts": "forecasting.md#judge-it",
    "diagnostics": "forecasting.md#mend-odd-periods",
}


def show_manual(window: QWidget, page: str, view: str, over_time: bool) -> None:
    shown = window.findChild(Manual) or Manual(window)
    own = (HELP_OVER_TIME.get(page) if over_time else None) or HELP.get(page) or HELP.get(view)
    if language() == "ja":  # The views' pages are in English, so they wait for a second F1.
        link = own if own and shown.isVisible() else manual.START_IN_JAPANESE
    else:
        link = own or manual.START
    shown.show()
    shown.go_to(link)
    shown.raise_()
    shown.activateWindow()


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Planefit Manual"))
        self._link = ""
        self._history: list[tuple[str, int]] = []
        """Each link that was left, and how far its page was scrolled."""
        self.search = QLineEdit(placeholderText=_("Search"), clearButtonEnabled=True)
        self.search.setAccessibleName(_("Search the manual"))
        self.contents = QListWidget()
        self.contents.setFrameShape(QListWidget.Shape.NoFrame)
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.contents.setAccessibleName(_("Contents"))
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text = _Page(openLinks=False, searchPaths=[str(MANUAL)])
        self.text.setAccessibleName(_("Planefit Manual"))
        self.back = button("← " + _("Back"), self._go_back)
        self.back.setAutoDefault(False)
        remark = label("" if language() == "en" else _("All but the first page is in English."), muted=True, wrap=False)
        layout = QGridLayout(self)
        for place, widget in enumerate((self.search, row_of(self.back, remark), self.contents, self.text)):
            layout.addWidget(widget, *divmod(place, 2))
        layout.setColumnStretch(1, 1)
        for widget in (self.search, self.contents):
            widget.setFixedWidth(220)
        self.addAction(action(self, _("Back"), self.back.click, QKeySequence.StandardKey.Back))
        self.addAction(action(self, _("Search"), self.search.setFocus, QKeySequence.StandardKey.Find))
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(lambda: self.contents.setCurrentRow(0))
        self.contents.currentItemChanged.connect(self._choose)
        self.contents.itemClicked.connect(self._choose)
        self.text.anchorClicked.connect(self._follow)
        self._list()
        self.resize((self.screen().availableSize() - QSize(40, 60)).boundedTo(QSize(1000, 700)))

    def go_to(self, link: str) -> None:
        if self._link not in ("", link):
            self._history.append((self._link, self.text.verticalScrollBar().value()))
        self._show(link)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._link:
            self._show(self._link, self.text.verticalScrollBar().value())
        super().changeEvent(event)

    def _follow(self, url: QUrl) -> None:
        page = url.path() or self._link.partition("#")[0]
        if url.isRelative() and page in manual.pages():
            self.go_to(f"{page}#{url.fragment()}")

    def _choose(self, item: QListWidgetItem | None) -> None:
        if item and item.data(_LINK):
            self.go_to(item.data(_LINK))

    def _go_back(self) -> None:
        self._show(*self._history.pop())

    def _show(self, link: str, scrolled: int | None = None) -> None:
        self._link, (page, _mark, anchor) = link, link.partition("#")
        document = self.text.document()
        set_markdown(document, manual.pages()[page])
        fit_pictures(document, self.text.viewport().width())
        headings = (block for block in blocks(document) if block.blockFormat().headingLevel() > 1)
        heading = next((block for block in headings if manual.anchor(block.text()) == anchor), document.begin())
        self.text.setTextCursor(QTextCursor(heading))
        document.size()  # Finishes the layout, which gives the scroll bar its range.
        top = round(document.documentLayout().blockBoundingRect(heading).top() - document.documentMargin())
        self.text.verticalScrollBar().setValue(top if scrolled is None else scrolled)
        self.back.setEnabled(bool(self._history))
        if marks := self._mark_words(heading.position()):
            self.text.setTextCursor(QTextCursor(marks[0].cursor.block()))
        elif not self.search.text().strip():
            with QSignalBlocker(self.contents):
                self.contents.setCurrentRow(list(manual.pages()).index(page))

    def _mark_words(self, start: int) -> list[QTextEdit.ExtraSelection]:
        marks = []
        for word in self.search.text().split():
            found = self.text.document().find(word, start)
            while not found.isNull():
                marks.append(mark := QTextEdit.ExtraSelection())
                mark.cursor = found
                mark.format.setBackground(faint(colours().selection, 0.25))
                found = self.text.document().find(word, found)
        self.text.setExtraSelections(marks)
        return marks

    def _list(self) -> None:
        query = self.search.text().strip()
        found = manual.search(query) if query else [manual.sections(page)[0] for page in manual.pages()]
        self.text.setExtraSelections([])
        with QSignalBlocker(self.contents):
            self.contents.clear()
            for section in found:
                title = " › ".join(dict.fromkeys((section.page_title, section.heading)))
                QListWidgetItem(title, self.contents).setData(_LINK, section.link)
            if not found:
                QListWidgetItem(_("Nothing found"), self.contents).setFlags(Qt.ItemFlag.NoItemFlags)


class _Page(QTextBrowser):
    def resizeEvent(self, event: QResizeEvent) -> None:
        fit_pictures(self.document(), event.size().width())
        super().resizeEvent(event)

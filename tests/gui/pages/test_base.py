from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from gui.pages.base import LazyPage


def test_a_page_that_is_shorter_when_narrower_settles(qtbot):
    class Square(QWidget):
        resizes = 0

        def resizeEvent(self, event):
            self.resizes += 1
            self.setMinimumHeight(self.width())

    qtbot.addWidget(page := LazyPage(Square))
    page.show()
    for height in range(380, 404):  # The scroll bar's width decides whether it is needed.
        page.resize(400, height)
        page.widget().resizes = 0
        for _turn in range(30):
            QCoreApplication.processEvents()
        assert page.widget().resizes <= 4

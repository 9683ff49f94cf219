"""Save Image and Copy Image, at a size of the user's choosing, for any view."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QAction, QGuiApplication, QImage, QPainter
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QMessageBox, QSpinBox, QWidget

from engine.problems import Refusal
from engine.text.translation import _
from gui.preferences import recent_files
from gui.widgets.controls import action
from gui.widgets.dialogs import ask_where
from gui.widgets.png import save_image

Draw = Callable[[int, int], QImage | None]

_PIXELS = (100, 6000)


def image_actions(view: QWidget, draw: Draw | None = None) -> list[QAction]:
    """`draw` makes an image of any width and height. Without it the view is enlarged, and keeps its shape."""
    return [
        action(view, _("Save Image…"), partial(_make_image, view, draw, _("Save Image"), _save), name="save_image"),
        action(view, _("Copy Image…"), partial(_make_image, view, draw, _("Copy Image"), _copy), name="copy_image"),
    ]


def enlarged(view: QWidget, width: int, height: int) -> QImage:
    """Painted afresh, so that text and lines stay sharp."""
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(min(width / view.width(), height / view.height()))
    image.fill(view.palette().base().color())
    with QPainter(image) as painter:
        QWidget.render(view, painter, QPoint())
    image.setDevicePixelRatio(1)
    return image


class SizeDialog(QDialog):
    def __init__(self, view: QWidget, title: str, keep_shape: bool) -> None:
        super().__init__(view.window())
        self.setWindowTitle(title)
        self.across, self.down, form = QSpinBox(), QSpinBox(), QFormLayout(self)
        for box, text, pixels in ((self.across, _("&Width"), view.width()), (self.down, _("&Height"), view.height())):
            box.setRange(*_PIXELS)
            box.setSuffix(_(" pixels"))
            box.setValue(2 * pixels)
            form.addRow(text, box)
        if keep_shape:
            self.down.setEnabled(False)
            self.across.valueChanged.connect(lambda width: self.down.setValue(width * view.height() // view.width()))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    def ask(self) -> QSize | None:
        accepted = self.exec()
        self.deleteLater()
        return QSize(self.across.value(), self.down.value()) if accepted else None


def _make_image(view: QWidget, draw: Draw | None, title: str, use: Callable[[QWidget, QImage], None]) -> None:
    if size := SizeDialog(view, title, keep_shape=draw is None).ask():
        image = (draw or partial(enlarged, view))(size.width(), size.height())
        if image is None:
            QMessageBox.warning(view, title, _("The graphics driver cannot draw an image so large. Try a smaller one."))
        else:
            use(view, image)


def _copy(_view: QWidget, image: QImage) -> None:
    QGuiApplication.clipboard().setImage(image)


def _save(view: QWidget, image: QImage) -> None:
    folder = next((path.parent for path in recent_files()), Path.home())
    if answer := ask_where(view, _("Save Image"), folder / _("plot"), {_("PNG image"): ".png"}):
        try:
            save_image(image, answer[0])
        except Refusal as refusal:
            QMessageBox.warning(view, _("Save Image"), refusal.problem.message)

"""Save Image and Copy Image, for any view: at a size of the user's choosing, and in light colours if wanted."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction, QGuiApplication, QImage
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QMessageBox, QWidget

from engine.atomic_write import replacing
from engine.problems import Refusal
from engine.text.translation import _
from gui.preferences import recent_folder
from gui.theme import LIGHT, colours
from gui.widgets.controls import SpinBox, action, plain_tooltip
from gui.widgets.dialogs import ask_where
from gui.widgets.png import png
from gui.widgets.widget_image import in_light_colours, widget_image, widget_svg

Draw = Callable[[int, int], QImage]
"""Makes an image of this width and height, or raises a `Refusal` that says why not."""

_PIXELS = (100, 6000)
_FOR_PAPER = (1600, 1000)


def image_actions(view: QWidget, draw: Draw | None = None) -> list[QAction]:
    """Without `draw`, the view paints itself as it does on screen, and can be saved as SVG too."""
    return [
        action(view, _("Save Image…"), partial(_make_image, view, draw, _("Save Image"), _save), name="save_image"),
        action(view, _("Copy Image…"), partial(_make_image, view, draw, _("Copy Image"), _copy), name="copy_image"),
    ]


def save_for_paper(view: QWidget) -> None:
    """Asks only where: the image is in light colours, and of a size and shape for a page."""
    _use(_save, _Request(view, None, *_FOR_PAPER, light=True), _("Save Image"))


@dataclass(frozen=True)
class _Request:
    view: QWidget
    draw: Draw | None
    width: int
    height: int
    light: bool

    def image(self) -> QImage:
        with self._colours():
            return (self.draw or partial(widget_image, self.view))(self.width, self.height)

    def svg(self) -> bytes:
        with self._colours():
            return widget_svg(self.view, self.width, self.height)

    def _colours(self) -> AbstractContextManager[None]:
        return in_light_colours(self.view) if self.light else nullcontext()


class SizeDialog(QDialog):
    def __init__(self, view: QWidget, title: str) -> None:
        super().__init__(view.window())
        self.setWindowTitle(title)
        self.across, self.down, form = SpinBox(), SpinBox(), QFormLayout(self)
        for box, text, pixels in ((self.across, _("&Width"), view.width()), (self.down, _("&Height"), view.height())):
            box.setRange(*_PIXELS)
            box.setSuffix(_(" pixels"))
            box.setValue(2 * pixels)
            form.addRow(text, box)
        self.keep_shape, self.light = QCheckBox(_("&Keep the shape")), QCheckBox(_("&Light colours, for paper"))
        self.keep_shape.setChecked(True)
        self.light.setChecked(colours() is not LIGHT)
        form.addRow(self.keep_shape)
        form.addRow(self.light)
        form.setRowVisible(self.light, self.light.isChecked())
        shape = max(view.height(), 1) / max(view.width(), 1)
        self.across.valueChanged.connect(lambda width: self._follow(self.down, width * shape))
        self.down.valueChanged.connect(lambda height: self._follow(self.across, height / shape))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    def _follow(self, box: SpinBox, pixels: float) -> None:
        if self.keep_shape.isChecked():
            with QSignalBlocker(box):
                box.setValue(round(pixels))


def _make_image(view: QWidget, draw: Draw | None, title: str, use: Callable[[_Request], None]) -> None:
    dialog = SizeDialog(view, title)
    accepted = dialog.exec()
    request = _Request(view, draw, dialog.across.value(), dialog.down.value(), dialog.light.isChecked())
    dialog.deleteLater()
    if accepted:
        _use(use, request, title)


def _use(use: Callable[[_Request], None], request: _Request, title: str) -> None:
    try:
        use(request)
    except Refusal as refusal:
        QMessageBox.warning(request.view, title, plain_tooltip(refusal.problem.message))  # It names a file.


def _copy(request: _Request) -> None:
    QGuiApplication.clipboard().setImage(request.image())


def _save(request: _Request) -> None:
    kinds = {_("PNG image"): ".png"} | ({} if request.draw else {_("SVG drawing"): ".svg"})
    if answer := ask_where(request.view, _("Save Image"), recent_folder() / _("plot"), kinds):
        content = request.svg() if answer[0].suffix.lower() == ".svg" else png(request.image())
        with replacing(answer[0]) as file:
            file.write(content)

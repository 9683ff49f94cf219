"""Images as PNG."""

from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from engine.atomic_write import replacing


def png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def save_image(image: QImage, path: Path) -> None:
    with replacing(path) as file:
        file.write(png(image))

"""Asking whether and where to save a file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.text.translation import _


def ask_to_save(
    parent: QWidget, title: str, question: str, unsaved: Callable[[], bool], save: Callable[[], None]
) -> bool:
    """Whether the work may be dropped: nothing is unsaved, or it was saved now, or the user gives it up."""
    if not unsaved():
        return True
    buttons = QMessageBox.StandardButton
    answer = QMessageBox.question(
        parent, title, question, buttons.Save | buttons.Discard | buttons.Cancel, buttons.Save
    )
    if answer == buttons.Save:
        save()
    return answer == buttons.Discard or not unsaved()


def ask_where(parent: QWidget, title: str, suggestion: Path, kinds: dict[str, str]) -> tuple[Path, str] | None:
    """A path that ends in one of the suffixes of `kinds` (description → suffix), and the description chosen."""
    filters = {f"{description} (*{suffix})": description for description, suffix in kinds.items()}
    start = f"{suggestion}{next(iter(kinds.values()))}"
    name, chosen = QFileDialog.getSaveFileName(parent, title, start, ";;".join(filters))
    if not name:
        return None
    path, kind = Path(name).absolute(), filters.get(chosen) or next(iter(kinds))
    if path.suffix.lower() in kinds.values() and (path != Path(start) or path.suffix == kinds[kind]):
        return path, kind
    # The dialog has only asked about replacing the name as it was typed.
    path = path.with_suffix(kinds[kind]) if path == Path(start) else path.with_name(path.name + kinds[kind])
    question = _("A file of that name ending in {suffix} exists already. Replace it?").format(suffix=path.suffix)
    if path.exists() and QMessageBox.question(parent, title, question) != QMessageBox.StandardButton.Yes:
        return None
    return path, kind

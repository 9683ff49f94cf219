"""What went wrong or deserves a word, in the one form that window and command line both show."""

from __future__ import annotations

import errno
from dataclasses import dataclass
from typing import Literal

from engine.text.translation import _

Severity = Literal["note", "warning", "error"]


@dataclass(frozen=True)
class Remedy:
    """A button's text, and the change that it makes."""

    label: str
    change: object
    """An edit or, from the layers below edits, the new column, model or descent settings: see `edit_for`."""


@dataclass(frozen=True)
class Reread:
    """A remedy's change that opens the file again, with one of its `ReadOptions` set."""

    option: str
    value: object


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    """Translated plain text, never markup."""
    columns: tuple[str, ...] = ()
    severity: Severity = "warning"
    remedies: tuple[Remedy, ...] = ()

    @property
    def offers_edits(self) -> bool:
        return any(not isinstance(remedy.change, Reread) for remedy in self.remedies)


class Refusal(Exception):
    """There is no trustworthy result, for a reason that the user can act on."""

    def __init__(
        self, code: str, message: str, columns: tuple[str, ...] = (), remedies: tuple[Remedy, ...] = ()
    ) -> None:
        super().__init__(message)
        self.problem = Problem(code, message, columns, "error", remedies)


def is_panic(error: BaseException) -> bool:
    """A panic in a Rust library, such as polars, is no `Exception`, and each library has its own class for it."""
    return type(error).__name__ == "PanicException"


def cause_of(error: OSError) -> str:
    """Python gives the system's reasons in English only."""
    usual = {
        errno.EACCES: _("Permission denied"),
        errno.ENOENT: _("No such file or directory"),
        errno.EISDIR: _("Is a directory"),
        errno.ENOSPC: _("No space left on device"),
        errno.EROFS: _("Read-only file system"),
    }
    return usual.get(error.errno or 0) or error.strerror or str(error)

"""What went wrong or deserves a word, in the one form that window and command line both show."""

from __future__ import annotations

import ctypes
import errno
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from engine.text.translation import _

Severity = Literal["note", "warning", "error"]

_GENERIC_READ, _OPEN_EXISTING, _SHARING_VIOLATION = 0x80000000, 3, 32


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
class Refilter:
    """A remedy's change that sets the table's filter."""

    filter: str


@dataclass(frozen=True)
class ShowPage:
    """A remedy's change that only opens a page of the window."""

    page: str


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    """Translated plain text, never markup."""
    columns: tuple[str, ...] = ()
    severity: Severity = "warning"
    remedies: tuple[Remedy, ...] = ()
    brief: str = ""
    """A long message's point in a few words, for a list."""

    @property
    def offers_edits(self) -> bool:
        return any(not isinstance(remedy.change, Reread) for remedy in self.remedies)


def by_kind(problems: Iterable[Problem]) -> list[list[Problem]]:
    """The gravest first. Each list is shown as one line, and counted as one."""
    kinds: dict[tuple[str, Severity], list[Problem]] = {}
    for problem in sorted(problems, key=lambda problem: -get_args(Severity).index(problem.severity)):
        kinds.setdefault((problem.code, problem.severity), []).append(problem)
    return list(kinds.values())


def in_brief(kind: Sequence[Problem]) -> str:
    first, more = kind[0].brief or kind[0].message, len(kind) - 1
    return _("{sentence} ({count:,} more like it)").format(sentence=first, count=more) if more else first


class Refusal(Exception):
    """There is no trustworthy result, for a reason that the user can act on."""

    def __init__(
        self, code: str, message: str, columns: tuple[str, ...] = (), remedies: tuple[Remedy, ...] = ()
    ) -> None:
        super().__init__(message)
        self.problem = Problem(code, message, columns, "error", remedies)

    @classmethod
    def of(cls, problem: Problem) -> Refusal:
        return cls(problem.code, problem.message, problem.columns, problem.remedies)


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


def unreadable(path: Path, error: OSError) -> Refusal:
    message = _("“{name}” cannot be read: {cause}.").format(name=path.name, cause=cause_of(error))
    return in_use(path, error) or Refusal("unreadable_file", message)


def in_use(path: Path, error: BaseException) -> Refusal | None:
    """If the cause is that another program, such as Excel, holds the file open. On a share, Unix calls that busy."""
    number = error.errno if isinstance(error, OSError) else None
    if number == errno.EBUSY or (number == errno.EACCES and _is_held_open(path)):
        message = _("“{name}” is open in another program, such as Excel. Close it in the other program, and try again.")
        return Refusal("file_in_use", message.format(name=path.name))
    return None


def _is_held_open(path: Path) -> bool:
    """Python reports this on Windows as it does a lack of permission. Asking for sole use tells them apart."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        handle = kernel.CreateFileW(str(path), _GENERIC_READ, 0, None, _OPEN_EXISTING, 0, None)
        if handle == -1:
            return ctypes.get_last_error() == _SHARING_VIOLATION
        kernel.CloseHandle(handle)
    return False

"""What went wrong or deserves a word, in the one form that window and command line both show."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from engine.edits import Edit

Severity = Literal["note", "warning", "error"]


@dataclass(frozen=True)
class Remedy:
    """A button's text, and the change that it makes."""

    label: str
    edit: Edit


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    """Translated plain text, never markup."""
    columns: tuple[str, ...] = ()
    severity: Severity = "warning"
    remedies: tuple[Remedy, ...] = ()


class Refusal(Exception):
    """There is no trustworthy result, for a reason that the user can act on."""

    def __init__(
        self, code: str, message: str, columns: tuple[str, ...] = (), remedies: tuple[Remedy, ...] = ()
    ) -> None:
        super().__init__(message)
        self.problem = Problem(code, message, columns, "error", remedies)

"""Saving and restoring a project's view state: camera, tabs, splitters and check boxes."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QSplitter


def capture(parts: Mapping[str, Any]) -> dict[str, Any]:
    """A part is a check box, checkable action or splitter, or has `view_state` and `restore_view`.

    A splitter with a hidden pane is left out, as that pane would come back at its least size.
    """
    kept = {name: part for name, part in parts.items() if not isinstance(part, QSplitter) or all(part.sizes())}
    return {name: _accessors(part)[0]() for name, part in kept.items()}


def restore(parts: Mapping[str, Any], state: Mapping[str, Any]) -> None:
    for name, part in parts.items():
        # A view is not worth refusing a project for.
        with suppress(LookupError, TypeError, ValueError, OverflowError, AttributeError):
            _accessors(part)[1](state[name])


def picture_parts(scene: Any, cost: Any) -> dict[str, Any]:
    """The parts whose state also applies to a report's images."""
    return {"scene": scene, **{name: getattr(cost, name) for name in ("log_cost", "log_steps", "gap", "passes")}}


def _accessors(part: Any) -> tuple[Any, Any]:
    if isinstance(part, QAbstractButton | QAction):
        return part.isChecked, part.setChecked
    if isinstance(part, QSplitter):
        return part.sizes, part.setSizes
    return part.view_state, part.restore_view

"""Messages name options as the command line does. Python spells them its own way, and the window has controls."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Interface = Literal["window", "command line", "python"]

_interface: ContextVar[Interface] = ContextVar("interface", default="window")
_IN_BRACKETS = re.compile(r" ?[(（]--[^)）]*[)）]")
_OPTION = re.compile(r"--([a-z-]+)(?: (?!needs)(\{\w+\}|[a-z]+|[.,](?=[ )）])))?")


@contextmanager
def wording_for(interface: Interface) -> Iterator[None]:
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)


def with_options(template: str) -> str:
    """For the interface in use. The window drops options in brackets. Call it before the user's text is put in."""
    match _interface.get():
        case "window":
            return _IN_BRACKETS.sub("", template)
        case "python":
            return _OPTION.sub(_as_keyword, template)
    return template


def _as_keyword(option: re.Match[str]) -> str:
    name, value = option[1].replace("-", "_"), option[2]
    if not value:
        return name + "="
    return f"{name}={value}" if value.startswith("{") else f'{name}="{value}"'

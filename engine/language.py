"""The one translation mechanism. Call `_` when text is shown, never at import, with named fields to format."""

import gettext

from resources import FOLDER

_catalogue = gettext.translation("planefit", FOLDER / "locale", fallback=True)


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for translation; `_` translates it where it is shown."""
    return message

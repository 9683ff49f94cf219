"""The one translation mechanism. Call `_` when text is shown, never at import, with named fields to format."""

import gettext
import locale
import os

from resources import FOLDER

LANGUAGES = {"en": "English", "ja": "日本語"}
_catalogue, _language = gettext.NullTranslations(), "en"


def use_language(wanted: str | None = None) -> None:
    """A code such as "ja" or "ja-JP", or None for the locale's. One without a translation gives English."""
    global _catalogue, _language
    variables = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows sets none of them, and calls its locale "Japanese_Japan".
    code = (wanted or next(filter(None, variables), None) or locale.setlocale(locale.LC_CTYPE))[:2].lower()
    _language = code if code in LANGUAGES else "en"
    _catalogue = gettext.translation("planefit", FOLDER / "locale", [_language], fallback=True)


def language() -> str:
    return _language


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for translation; `_` translates it where it is shown."""
    return message

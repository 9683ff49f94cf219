"""Text for an output stream that is not Unicode, as on Windows when it is redirected."""

import codecs
import io
import re
import sys
from unicodedata import name, normalize

_SPELLINGS = {
    **dict.fromkeys("−–—", "-"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("·×•★", "*"),
    **dict.fromkeys("▲⚠", "!"),
    "…": "...",
    "→": "->",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "≈": "~",
    "±": "+/-",
    "√": "sqrt",
    "½": "1/2",
    "λ": "lambda",
    "‖": "||",
}
_POWER = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")


def prepare_streams() -> None:
    """For all that is printed, help and errors included."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell")


def print_error(message: str) -> None:
    if sys.stderr:
        print("planefit:", spelled(message, sys.stderr.encoding or "utf-8"), file=sys.stderr)


def spelled(text: str, encoding: str) -> str:
    """With what the encoding lacks spelled in ASCII: `-2.01`, `R^2`, `theta`, or else an escape such as `\\u58f2`."""
    if text.isascii() or is_unicode(encoding):
        return text
    text = _POWER.sub(lambda power: _power(power) if b"?" in power[0].encode(encoding, "replace") else power[0], text)
    # cp932 would take the minus for a full-width hyphen, which no program reads as a sign.
    return text.replace("−", "-").encode(encoding, "spell").decode(encoding)


def is_unicode(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith("utf")


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_spelling, _POWER.sub(_power, error.object[error.start : error.end]))), error.end


def _power(superscript: re.Match[str]) -> str:
    return "^" + normalize("NFKC", superscript[0])


def _spelling(char: str) -> str:
    if char in _SPELLINGS:
        return _SPELLINGS[char]
    if greek := _GREEK.fullmatch(name(char, "")):
        return greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    return char.encode("ascii", "backslashreplace").decode()


codecs.register_error("spell", _spell)

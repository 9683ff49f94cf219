"""Numbers, lists and equations as people read them."""

from collections.abc import Iterable, Sequence
from math import floor, isfinite, log10
from unicodedata import normalize

from engine.arrays import Floats, Ints
from engine.text.translation import _

UNDEFINED = "—"


def figure(value: float, digits: int = 5) -> str:
    """A number to so many significant digits; whole digits are never rounded away, and a round number stays short."""
    if not isfinite(value):
        return UNDEFINED
    if value == 0:
        return "0"
    size = floor(log10(abs(value)))
    if not -5 < size < 12:
        return scientific(value, digits)
    text = f"{value:,.{max(0, digits - 1 - size)}f}"
    error = abs(float(text.replace(",", "")) / value - 1)
    if "." in text and error < (0.1 ** (digits + 1) if text.endswith("00") else 1e-13):
        text = text.rstrip("0").rstrip(".")
    return text.replace("-", "−")


def scientific(value: float, digits: int) -> str:
    """As 1.25e−3, unless the exponent would be 0."""
    if not isfinite(value):
        return UNDEFINED
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return (f"{float(mantissa):.{digits}g}" + f"e{int(exponent)}" * bool(int(exponent))).replace("-", "−")


def significant(value: float, digits: int) -> float:
    """Rounded to so many significant digits."""
    return float(f"{value:.{digits}g}")


def rounded_figure(value: float, digits: int = 3) -> str:
    """Unlike `figure`, it rounds whole digits too: 12,345 is 12,300."""
    return figure(significant(value, digits), digits)


def roughly(count: float) -> str:
    """A count to two significant digits."""
    return f"{significant(count, 2):,.0f}" if count < 1e12 else figure(count, 2)


def percentage(share: float) -> str:
    """To a tenth of a point, or with the digits that keep it from reading as none or all."""
    if not isfinite(share):
        return UNDEFINED
    decimals = next((decimals for decimals in range(1, 5) if 0 < round(100 * share, decimals) < 100), 0)
    if not decimals and 0 < share < 1:
        return "<0.0001%" if share < 0.5 else ">99.9999%"
    return f"{100 * share:.{decimals}f}%"


def in_sequence(sentences: Iterable[str]) -> str:
    """Japanese has no space between sentences."""
    return " ".join(sentences).replace("。 ", "。")


def one_line(text: str) -> str:
    """A name may have line breaks and runs of spaces."""
    return " ".join(text.split())


def has_words(name: str, search: str) -> bool:
    """Whether the name holds every word of the search, whatever the case and the width of the characters."""
    name, search = (normalize("NFKC", text).casefold() for text in (name, search))
    return all(word in name for word in search.split())


def with_note(text: str, note: str) -> str:
    return _("{value} ({notes})").format(value=text, notes=note)


def quoted(names: Iterable[str]) -> list[str]:
    return [_("“{name}”").format(name=name) for name in names]


def listing(items: Sequence[object] | Ints, most: int = 6) -> str:
    shown = _(", ").join(str(item) for item in items[:most])
    return shown if len(items) <= most else _("{items} and {count:,} more").format(items=shown, count=len(items) - most)


def equation(
    target: str, names: Sequence[str], estimates: Floats, intercept: bool, most: int | None = None, digits: int = 5
) -> str:
    """For example, "y = 7.6826 + 0.66562·users". It leaves out NaN estimates, and all terms past `most`."""
    known = [index for index, value in enumerate(estimates.tolist()) if value == value]
    parts = [
        (estimates[k] < 0, figure(abs(estimates[k]), digits) + ("" if intercept and k == 0 else f"·{names[k]}"))
        for k in known[:most]
    ]
    text = " ".join(f"{'−' if negative else '+'} {part}" for negative, part in parts)
    text = text.removeprefix("+ ") if text.startswith("+") else text.replace("− ", "−", 1)
    return f"{target} = {text or 0}" + (" + …" if len(parts) < len(known) else "")

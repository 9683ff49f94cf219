"""Breaking text into lines without breaking a word or a name, in Japanese too."""

import re
from collections.abc import Callable, Iterator

Measure = Callable[[str], float]

_PARTICLES = "のはがをにでともへやびて"
_PHRASE = re.compile(
    rf"(?:「[^」]*」|[^\s、。；・{_PARTICLES}]|[{_PARTICLES}](?=[ぁ-ん]))*[{_PARTICLES}]?[、。；・）]*\s*"
)
"""A word with the space after it. In Japanese, a word or a quoted name with its particles and punctuation."""
_PARTS = (
    _PHRASE.findall,
    re.compile(r"(?<=[\s_/·×:：=、の-])|(?<=\D\.)|(?=[(（\[「])|(?<=[a-z])(?=[A-Z])").split,
    re.compile(r".[)）\]」、。ー]*", re.DOTALL).findall,
)
"""Ever smaller parts, for one that is wider than a whole line."""


def phrases(text: str) -> list[str]:
    return [phrase.rstrip() for phrase in _PHRASE.findall(text)]


def wrapped(text: str, width: float, measure: Measure) -> list[str]:
    if measure(text) <= width:
        return [text]
    lines = [""]
    for part in _parts(text, width, measure):
        if lines[-1] and measure((lines[-1] + part).rstrip()) > width:
            lines.append("")
        lines[-1] += part
    return [line.rstrip() for line in lines]


def _parts(text: str, width: float, measure: Measure, level: int = 0) -> Iterator[str]:
    for part in filter(None, _PARTS[level](text)):
        if level + 1 < len(_PARTS) and measure(part.rstrip()) > width:
            yield from _parts(part, width, measure, level + 1)
        else:
            yield part

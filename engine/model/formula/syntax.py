"""From a model formula's text to a tree. Nothing is ever run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple
from unicodedata import normalize

from engine.problems import Refusal
from engine.text.translation import _

MOST_CHARACTERS = 200_000
MOST_DEPTH = 30

WORD = r"\.?[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""\s+ | \#.* | \\$
    | \[(?P<bracketed>(?:[^\]]|\]\])*)\] | [`｀](?P<ticked>[^`｀]*)[`｀] | ［(?P<wide>[^］]*)］
    | "(?P<double>(?:[^"]|"")*)" | ['‘](?P<single>[^'’]*)['’] | [“”＂](?P<curly>[^“”＂]*)[“”＂]
    | (?P<number>\d+(?:\.\d*)?)L?(?![\w.])
    | (?:{WORD}(?:::|\$))? (?P<word>\.?\w[\w.]*)
    | (?P<sign>\*\*|\S)""",
    re.VERBOSE | re.MULTILINE,
)
_SAME_SIGNS = {"**": "^", "〜": "~", "∼": "~", "˜": "~", "−": "-", "–": "-", "‐": "-", "×": "*", "、": ","}
_LEVELS = ("~",), ("+", "-"), ("*", "/"), (":",), ("^",)
"""The operators, from the one that binds least."""
_ASSIGNMENT = re.compile(rf"\A\s*(?:>\s*)?(?:{WORD}\s*(?:<-|=)(?=.*~))?", re.DOTALL)


class _Token(NamedTuple):
    kind: Literal["word", "name", "text", "number", "sign", "end"]
    value: str
    start: int
    end: int


@dataclass(frozen=True)
class Node:
    kind: Literal["name", "text", "number", "dot", "call", "operation"]
    value: str
    """The name, text or digits; of a call, its function; of an operation, its first sign."""
    source: str
    """As it was typed."""
    parts: tuple[Node, ...] = ()
    """A call's arguments, or the operands of operators that bind alike."""
    labels: tuple[str, ...] = ()
    """Before each part stands an argument's keyword, an operator's sign, or nothing."""


def parse(text: str, names: Iterable[str] = ()) -> Node:
    """These `names` need no brackets around them, though they hold spaces or brackets."""
    if len(text) > MOST_CHARACTERS:
        raise too_large()
    parser = _Parser(_ASSIGNMENT.sub("", text), names)
    tree = parser.expression()
    parser.expect("")
    return tree


def bad_formula(message: str) -> Refusal:
    return Refusal("bad_formula", message)


def too_large() -> Refusal:
    return Refusal("formula_too_deep", _("The formula is too long, too deeply nested, or makes too many terms."))


def _tokens(text: str, names: Iterable[str]) -> Iterator[_Token]:
    by_first_word: dict[str, list[str]] = {}
    for name in sorted(names, key=len, reverse=True):
        first = re.match(r"\w[\w.]*", name)
        if first and first[0] != name and _is_unmistakable(name):
            by_first_word.setdefault(first[0], []).append(name)
    at = 0
    while found := _TOKEN.match(text, at):
        start, at, group = at, found.end(), found.lastgroup
        fitting = (name for name in by_first_word.get(found[0], ()) if text.startswith(name, start))
        if whole := next((name for name in fitting if not text[start + len(name) :][:1].isalnum()), None):
            yield _Token("name", whole, start, at := start + len(whole))
        elif group in ("bracketed", "ticked", "wide"):
            yield _Token("name", found[group].replace("]]", "]") if group == "bracketed" else found[group], start, at)
        elif group in ("double", "single", "curly"):
            yield _Token("text", found[group].replace('""', '"'), start, at)
        elif group == "sign":
            yield _Token("sign", _SAME_SIGNS.get(found[0]) or normalize("NFKC", found[0]), start, at)
        elif group:
            yield _Token("number" if group == "number" else "word", found[group], start, at)
    yield _Token("end", "", at, at)


def _is_unmistakable(name: str) -> bool:
    """Whether it could not be a shorter name followed by more of the formula."""
    plain = normalize("NFKC", name)
    return plain.count("(") == plain.count(")") and not re.search(r"[-+*:^~,]|\s$", plain)


class _Parser:
    def __init__(self, text: str, names: Iterable[str]) -> None:
        self._text = text
        self._tokens = list(_tokens(text, names))
        self._at = 0
        self._depth = 0

    def expression(self, level: int = 0) -> Node:
        if level == len(_LEVELS):
            return self._operand()
        start = self._at
        signs = [self._take("+", "-") if "+" in _LEVELS[level] else ""]
        parts = [self.expression(level + 1)]
        while sign := self._take(*_LEVELS[level]):
            signs.append(sign)
            if sign in ("+", "-"):
                self._take("+")  # R's console begins each further line with a plus.
            parts.append(self.expression(level + 1))
        if sign := next(filter(None, signs), ""):
            return Node("operation", sign, self._since(start), tuple(parts), tuple(signs))
        return parts[0]

    def expect(self, sign: str) -> None:
        """An empty sign stands for the end."""
        if not (self._take(sign) if sign else self._tokens[self._at].kind == "end"):
            raise self._unexpected()

    def _operand(self) -> Node:
        start, token = self._at, self._tokens[self._at]
        if self._take("("):
            inner = self._nested()
            self.expect(")")
            return inner
        if self._take("."):
            return Node("dot", ".", ".")
        if token[:2] == ("sign", "-") and self._tokens[start + 1].kind == "number":
            self._at += 2
            return Node("number", "-" + self._tokens[start + 1].value, self._since(start))
        if token.kind == "sign" or token.kind == "end":
            raise self._unexpected()
        self._at += 1
        if token.kind == "word" and self._take("("):
            return self._call(token.value, start)
        return Node("name" if token.kind == "word" else token.kind, token.value, self._since(start))

    def _call(self, function: str, start: int) -> Node:
        keywords: list[str] = []
        arguments: list[Node] = []
        while not self._take(")"):
            if arguments:
                self.expect(",")
            word = self._tokens[self._at]
            named = word.kind == "word" and self._tokens[self._at + 1][:2] == ("sign", "=")
            self._at += 2 * named
            keywords.append(word.value if named else "")
            arguments.append(self._nested())
        return Node("call", function, self._since(start), tuple(arguments), tuple(keywords))

    def _nested(self) -> Node:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise too_large()
        inner = self.expression()
        self._depth -= 1
        return inner

    def _take(self, *signs: str) -> str:
        token = self._tokens[self._at]
        if token.kind != "sign" or token.value not in signs:
            return ""
        self._at += 1
        return token.value

    def _since(self, start: int) -> str:
        return self._text[self._tokens[start].start : self._tokens[self._at - 1].end]

    def _unexpected(self) -> Refusal:
        token = self._tokens[self._at]
        if token.kind == "end":
            return bad_formula(_("The formula ends too soon. A name or a closing bracket is missing."))
        message = _(
            "The formula cannot be read from “{rest}” on. Join terms with +, and write a name that has spaces or "
            "signs like [floor area]."
        )
        return bad_formula(message.format(rest=self._text[token.start :][:30]))

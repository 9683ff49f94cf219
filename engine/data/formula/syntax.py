"""Parsing formulas. Python's parser reads it once the columns' names are taken out; nothing is ever run."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from engine.data.levels import folded
from engine.problems import Refusal
from engine.text.translation import _

MOST_CHARACTERS = 5000
MOST_DEPTH = 100

_KEYWORDS = {"and", "or", "not", "if", "else", "in"}
_WORD = r"[^\W\d]\w*"
_TOKEN = re.compile(
    rf"""["“”＂](?P<double>(?:[^"“”＂]|"")*)["“”＂] | '(?P<single>(?:[^']|'')*)'
    | \[(?P<bracketed>(?:[^\]]|\]\])*)\]
    | (?P<number>(?:\d+[.．]?\d*|[.．]\d+)(?:[eE][-+]?\d+)?)
    | (?P<word>{_WORD})(?P<call>(?=\s*[(（]))?
    | [<>=!＜＞＝！]{{1,2}} | \*\* | \S""",
    re.VERBOSE,
)
_SIGNS = {sign: sign for sign in ("+", "-", "*", "/", "**", "%", "(", ")", ",", "<", "<=", ">", ">=", "==", "!=")} | {
    "^": "**",
    "×": "*",
    "÷": "/",
    "−": "-",
    "、": ",",
    ";": ",",
    "=": "==",
    "<>": "!=",
    "≠": "!=",
    "≤": "<=",
    "≦": "<=",
    "≥": ">=",
    "≧": ">=",
    "&": "and",
    "|": "or",
}


@dataclass(frozen=True)
class Formula:
    tree: ast.expr
    """In it `c0` is the first of `names`, and `f_log` the function log."""
    names: tuple[str, ...]


@lru_cache(maxsize=256)
def parse(text: str) -> Formula:
    too_much = Refusal("formula_too_deep", _("The formula is too long or too deeply nested. Split it over columns."))
    if len(text) > MOST_CHARACTERS:
        raise too_much
    names: dict[str, int] = {}
    tokens = list(_TOKEN.finditer(text.strip().lstrip("=＝")))
    if {",", ";"} <= {folded(token[0]) for token in tokens}:  # In max(x; 0,5) the comma is meant as a decimal mark.
        raise Refusal("bad_formula", _("Write decimals with a point, and separate values by commas or by semicolons."))
    source = " ".join(_in_python(token, names) for token in tokens)
    try:
        tree = ast.parse(source, mode="eval").body
    except (RecursionError, MemoryError):
        raise too_much from None
    except SyntaxError as error:
        raise too_much if "nested" in error.msg else unreadable_formula() from None
    level: list[ast.AST] = [tree]
    for _depth in range(MOST_DEPTH):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return Formula(tree, tuple(names))
    raise too_much


def unreadable_formula() -> Refusal:
    message = _("The formula cannot be read. Check its brackets, and write a name that has spaces like [floor area].")
    return Refusal("bad_formula", message)


def reference(name: str) -> str:
    """A column's name as a formula spells it."""
    bare = re.fullmatch(_WORD, name) and name.lower() not in _KEYWORDS
    return name if bare else "[" + name.replace("]", "]]") + "]"


def literal(text: str) -> str:
    """A text as a formula spells it."""
    return '"' + text.replace('"', '""') + '"'


def inputs(text: str) -> set[str]:
    """The names of the columns that a formula reads."""
    return {name for token in _TOKEN.finditer(text) if (name := _column_name(token)) is not None}


def with_renamed_column(text: str, old: str, new: str) -> str:
    return _with_names(text, lambda name: new if name == old else name)


def normalised_formula(text: str, columns: list[str]) -> str:
    """The formula as it is kept: each name as the table spells it, whatever its case or width was."""
    plain = list(map(folded, columns))

    def known(name: str) -> str:
        return columns[plain.index(folded(name))] if name not in columns and plain.count(folded(name)) == 1 else name

    parse(text)
    return _with_names(text.strip(), known)


def _with_names(text: str, change: Callable[[str], str]) -> str:
    def spell(token: re.Match[str]) -> str:
        name = _column_name(token)
        if name is None:
            return token[0]
        # Without its brackets, the name in `not[a b]` would run into the word beside it.
        before, after = text[token.start() - 1 : token.start()], text[token.end() : token.end() + 1]
        return " " * before.isalnum() + reference(change(name)) + " " * after.isalnum()

    return _TOKEN.sub(spell, text)


def _column_name(token: re.Match[str]) -> str | None:
    if token["bracketed"] is not None:
        return token["bracketed"].replace("]]", "]")
    is_name = token["word"] and token["call"] is None and token["word"].lower() not in _KEYWORDS
    return token["word"] if is_name else None


def _in_python(token: re.Match[str], names: dict[str, int]) -> str:
    if (name := _column_name(token)) is not None:
        return f"c{names.setdefault(name, len(names))}"
    if token["double"] is not None:
        return repr(token["double"].replace('""', '"'))
    if token["single"] is not None:
        return repr(token["single"].replace("''", "'"))
    plain = folded(token[0])
    if token["number"]:
        return repr(min(float(plain), 1.7976931348623157e308))
    if token["word"]:
        # `if(a, b, c)` is the spreadsheet's function; in `x if (a) else y` it is a word of the grammar.
        opens = token.string[: token.start()].rstrip()[-1:] in "(（,，、;；+-*/=<>^×÷"
        return plain if plain in _KEYWORDS and not (plain == "if" and opens) else f"f_{plain}"
    if plain not in _SIGNS:
        message = _("A formula cannot hold “{sign}” here. Write a name that has spaces or signs like [floor area].")
        raise Refusal("bad_formula", message.format(sign=token[0]))
    return _SIGNS[plain]

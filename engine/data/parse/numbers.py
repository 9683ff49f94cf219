"""Numbers as people write them: digits and marks, with a currency, unit or accounting sign around them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Mark, Texts
from engine.data.parse.raw import SHORT_ROWS, matches

# Full-width characters to ASCII. Not NFKC, which would turn 10² into 102.
TO_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(odd): ord(usual)
    for odds, usual in [("−‐‑‒–—―ーｰ﹣", "-"), ("\u00a0\u2009\u202f\u3000", " "), ("’", "'"), ("￥", "¥"), ("￡", "£")]
    for odd in odds
}

# CP932 stores the yen sign where ASCII has the backslash.
CURRENCIES = (
    dict.fromkeys(["¥", "\\", "円", "JPY", "JP¥", "yen"], "¥")
    | dict.fromkeys(["$", "US$", "USD", "ドル"], "$")
    | dict.fromkeys(["€", "EUR", "ユーロ"], "€")
    | dict.fromkeys(["£", "GBP"], "£")
    | dict.fromkeys(["CHF", "Fr."], "CHF")
    | {sign: sign for sign in re.split(" ", "₹ ₩ ₽ ₺ ₪ ₫ ฿ ₱ R$ A$ C$ HK$ NT$ CAD AUD CNY INR SEK NOK DKK kr zł Kč 元")}
)
CONTINENTAL = frozenset(["€", "kr", "SEK", "NOK", "DKK", "zł", "Kč", "R$", "₺", "₫"])
"""Currencies whose amounts are usually written with points for thousands."""
UNITS = frozenset(
    re.split(
        " ",
        "mg g kg t lb lbs oz µm mm cm m km ft in mi m2 m² cm² km2 km² ㎡ sqft sqm ha m3 m³ ml mL l L ms s sec min h hr "
        "hrs hours days yr yrs years ° °C °F ℃ km/h m/s mph mpg W kW kWh V Hz Pa kPa hPa bar psi kcal ppm KB MB GB "
        "pcs ㎏ ㎝ ㎞ 人 名 個 件 台 本 枚 回 点 歳 才 年 年度 ヶ月 か月 日間 時間 分 秒 坪 畳 階 室 戸 度 世帯",
    )
)
BOOLEANS = {"true": "1", "false": "0"}
MULTIPLES = {"": 1, "千": 10**3, "万": 10**4, "百万": 10**6, "千万": 10**7, "億": 10**8, "兆": 10**12}
LETTERS = {"K": 1e3, "k": 1e3, "M": 1e6, "m": 1e6, "mn": 1e6, "B": 1e9, "bn": 1e9, "T": 1e12}
"""Multipliers beside a currency or beside one another. Alone, 273K could be kelvins, and 120m is metres."""

_EXPONENT = "(?:[eE][+-]?[0-9]+)?"
BODIES: dict[Mark, str] = {
    ".": r"^-?(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:[, '][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?|\.[0-9]+)"
    f"{_EXPONENT}$",
    ",": r"^-?(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:[. '][0-9]{3})+)(?:,[0-9]+)?|,[0-9]+)" f"{_EXPONENT}$",
}
_BARE_BODY = f"^-?[0-9][0-9.,]*{_EXPONENT}$"
_NO_THOUSANDS_POINT = r",|\.[0-9]{0,2}$|^-?0\.|\.[0-9]{4}"
_ANY_BODY = re.compile("|".join(BODIES.values()))
_CELL = re.compile(rf"([^0-9]*?)([.,]?[0-9](?:[0-9.,' ]*[0-9.])?{_EXPONENT})([^0-9]*| ?k?m[23])")
_NO_CENTS = re.compile(r"(?<=[0-9][.,])-{1,2}(?![-0-9])")
"""The dash of 120.- and 120,- stands for two zeros."""
_BEFORE = re.compile(r"([-+▲△(]?)(.*?)([-+▲△(]?)")
_AFTER = re.compile(r"(\)?)(百万|千万|[千万億兆]?)(.*?)([-)]?)")
_LETTER = re.compile(rf"(\)?)({'|'.join(LETTERS)}|MM|b)(?![a-z])(.*)")
# Eurostat's letters, which come in alphabetical order; a letter in brackets; a footnote sign.
_FLAG = re.compile(r"(?: (?=[a-z])b?c?d?e?f?n?p?r?s?u?z?|[(\[][bepru][)\]]|[*#†‡※]{1,3})$")
_COMPOUND = re.compile(r"(?:[0-9][0-9,]{0,4}(?:千万|[兆億万千]))+[0-9][0-9,]{0,4}(?:千万|[億万千])?(?![0-9.,])")
_MISSING = re.compile(
    r"-*|\.{1,3}|:(?: ?[a-z]{1,2})?|\[[cuwxz]\]|[?*…×_/]+|"
    r"n\.?/?a\.?|n\.?d\.?|-?nan|nat|null|none|nil|missing|unknown|<na>|\\n|\(?blank\)?|"
    r"#(?:n/a|nv|div/0!|value!|ref!|num!|name\?|null!|error!)|なし|無し|不明|欠測|欠損|未回答|該当なし",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Affixes:
    factor: float = 1
    unit: str = ""
    """A currency, a unit, "%", or "true" for the words true and false."""
    accounting: bool = False
    """Negative by brackets, a triangle or a minus sign at the end."""
    flag: str = ""
    """A publisher's note on the figure, such as p for provisional."""
    scale: float = 1
    """The factor of its % or 万."""

    @property
    def is_lettered(self) -> bool:
        return self.unit in LETTERS and self.unit not in UNITS


BARE = Affixes()


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text.translate(TO_HALF_WIDTH).strip()))


def is_number(text: str) -> bool:
    """Whatever its column. 3M and 4K are not: they are as often names."""
    if _ANY_BODY.fullmatch(text):
        return True
    body, affixes = split_affixes(text)
    return body is not None and not affixes.is_lettered


def split_affixes(text: str) -> tuple[str | None, Affixes]:
    """A cell's body (its digits and marks) and its affixes. The body is None if the cell is not a number."""
    text = text.translate(TO_HALF_WIDTH).strip()
    if _ANY_BODY.fullmatch(text):
        return text, BARE
    if text.lower() in BOOLEANS:
        return BOOLEANS[text.lower()], Affixes(unit="true")
    if text.endswith("-") and (sign := text[:-1].strip()) in CURRENCIES:
        # A spreadsheet's accounting format writes zero so.
        return "0", Affixes(unit=CURRENCIES[sign])
    parts = _CELL.fullmatch(_COMPOUND.sub(_sum_of_compound, _NO_CENTS.sub("00", text))) if len(text) < 60 else None
    affixes = parts and _affixes(parts[1], parts[3])
    return (parts[2], affixes) if parts and affixes and _ANY_BODY.fullmatch(parts[2]) else (None, BARE)


def _sum_of_compound(amount: re.Match[str]) -> str:
    """1億2000万 in digits."""
    terms = re.findall(r"([0-9]+)(千万|[兆億万千]?)", amount[0].replace(",", ""))
    return str(sum(int(digits) * MULTIPLES[multiple] for digits, multiple in terms))


@lru_cache(maxsize=1024)
def _affixes(prefix: str, suffix: str) -> Affixes | None:
    if plain := _sign_and_unit(prefix, suffix):
        return plain
    if (parts := _LETTER.fullmatch(suffix.strip())) and (rest := _sign_and_unit(prefix, parts[1] + parts[3])):
        if rest.unit in CURRENCIES:
            return replace(rest, factor=rest.factor * (LETTERS | {"MM": 1e6, "b": 1e9})[parts[2]])
        if not rest.unit and parts[2] in LETTERS:
            return replace(rest, unit=parts[2])
    if (flag := _FLAG.search(suffix)) and (rest := _affixes(prefix, suffix[: flag.start()].rstrip())):
        return None if rest.flag else replace(rest, flag=flag[0].strip())
    if prefix in ("p ", "r ") and (rest := _sign_and_unit("", suffix)):  # As Japanese statistics have it.
        return replace(rest, flag=prefix[0])
    return None


def _sign_and_unit(prefix: str, suffix: str) -> Affixes | None:
    before, after = _BEFORE.fullmatch(prefix.replace(" ", "")), _AFTER.fullmatch(suffix.replace(" ", ""))
    if not before or not after or (before[2] and (after[3] or before[2] not in CURRENCIES)):
        return None
    # Japanese invoices close an amount with a dash, as in ¥1,200-, so that no digit can be added.
    closing = after[4].removesuffix("-") if before[2] in ("¥", "\\") else after[4]
    signs = before[1] + before[3], after[1] + closing
    unit = before[2] or after[3]
    accounting = signs in {("(", ")"), ("▲", ""), ("△", ""), ("", "-")}
    if not (accounting or signs in {("", ""), ("+", ""), ("-", "")}):
        return None
    if unit not in ("", "%") and unit not in CURRENCIES and unit not in UNITS:
        return None
    scale = 0.01 if unit == "%" else MULTIPLES[after[2]]
    sign = -1 if accounting or signs[0] == "-" else 1
    return Affixes(sign * MULTIPLES[after[2]], CURRENCIES.get(unit, unit), accounting, scale=scale)


@dataclass(frozen=True, eq=False)
class Numerals:
    """A column's cells split into bodies and affixes, ready to be read with either decimal mark."""

    bodies: Texts
    affix_index: Ints
    """Each cell's place in `distinct_affixes`."""
    distinct_affixes: tuple[Affixes, ...]

    @classmethod
    def of(cls, texts: Texts) -> Numerals:
        """Most cells share a few affixes, which come off in bulk. The others are read one by one."""
        if len(texts) <= SHORT_ROWS and texts.str.contains(_BARE_BODY).all():
            return cls(texts, np.zeros(len(texts), np.int64), (BARE,) if len(texts) else ())
        distinct_affixes: dict[Affixes, int] = {}
        affix_index, left = np.zeros(len(texts), np.int64), np.arange(len(texts))
        places: list[Ints] = []
        bodies: list[Texts] = []
        while len(left) > SHORT_ROWS and len(bodies) < 8 and (usual := _usual_affixes(texts)):
            prefix, suffix, affixes = usual
            sign = "" if prefix or suffix else "-?"
            fits = matches(
                texts.str.contains(
                    f"^{pl.escape_regex(prefix)}{sign}[0-9][0-9.,]*{_EXPONENT}{pl.escape_regex(suffix)}$"
                )
            )
            body = texts if fits.all() else texts.filter(fits)
            body = body.str.strip_prefix(prefix) if prefix else body
            bodies.append(body.str.strip_suffix(suffix) if suffix else body)
            places.append(left[fits])
            affix_index[places[-1]] = distinct_affixes.setdefault(affixes, len(distinct_affixes))
            texts, left = texts.filter(~fits), left[~fits]
        if len(left) or not bodies:
            cells = texts.to_list()
            known = {text: split_affixes(text) for text in dict.fromkeys(cells)}
            affix_index[left] = [distinct_affixes.setdefault(known[text][1], len(distinct_affixes)) for text in cells]
            bodies.append(pl.Series([known[text][0] for text in cells], dtype=pl.String))
            places.append(left)
        if len(bodies) == 1:
            return cls(bodies[0], affix_index, tuple(distinct_affixes))
        return cls(
            pl.concat(bodies).gather(np.argsort(np.concatenate(places), kind="stable")),
            affix_index,
            tuple(distinct_affixes),
        )

    @cached_property
    def fit_point(self) -> Flags:
        return matches(self.bodies.str.contains(BODIES["."]))

    @cached_property
    def fit_comma(self) -> Flags:
        return matches(self.bodies.str.contains(BODIES[","]))

    @cached_property
    def ambiguous(self) -> Flags:
        """Cells such as 1.234 and 1,234, which the two marks read differently."""
        both = self.fit_point & self.fit_comma
        return both & matches(self.bodies.str.contains("[.,]")) if both.any() else both

    def has(self, mark: Mark) -> bool:
        if len(self.bodies) <= SHORT_ROWS:
            return mark in "".join(filter(None, self.bodies.to_list()))
        return bool(self.bodies.str.contains(mark, literal=True).any())

    @cached_property
    def proven(self) -> Mark | None:
        """The decimal mark that most of the unambiguous cells have."""
        if len(self.bodies) > 10_000:
            # Where every cell fits the mark that many of the first prove, the other mark need not be tested.
            first = Numerals(self.bodies.head(2000), self.affix_index[:2000], self.distinct_affixes)
            told = (first.fit_point != first.fit_comma).sum() > 200
            if told and (self.fit_point if first.proven == "." else self.fit_comma).all():
                return first.proven
        points, commas = self.fit_point & ~self.fit_comma, self.fit_comma & ~self.fit_point
        if not points.any() and not commas.any():
            return None
        mark: Mark = "." if points.sum() >= commas.sum() else ","
        proofs = points if mark == "." else commas
        if proofs.sum() > 1 + len(proofs) // 50 or self.ambiguous.sum() < 3:
            return mark
        # A rare “1,20” among many “1,200” is likelier a typo than a reason to divide them all by 1000.
        if proofs.sum() > 1 + self.ambiguous.sum() // 50 or self.bodies.filter(proofs).str.contains("[.,].*[.,]").any():
            return mark
        return "." if mark == "." and not self.bodies.filter(self.ambiguous).str.contains(",").any() else None

    def suggest_point(self, bare_numbers: bool) -> bool:
        """Whether the cells suggest a decimal point: amounts in ¥, $ or £, or 1,200 beside 950."""
        if any(affixes.unit in ("¥", "$", "£") for affixes in self.distinct_affixes):
            return True
        bare = bare_numbers or self.bodies.str.contains("^-?[0-9]{1,3}$").any()
        return bool(bare and self.bodies.str.contains(",[0-9][0-9]0$").any())

    def units(self) -> Counter[str]:
        """How many cells have each currency or unit."""
        counts: Counter[str] = Counter()
        for affixes, count in zip(self.distinct_affixes, np.bincount(self.affix_index).tolist(), strict=True):
            if affixes.unit not in ("", "%", "true"):
                counts[affixes.unit] += count
        return counts

    @cached_property
    def lettered(self) -> Flags:
        """The cells with K, M or B and no currency."""
        return np.array([affixes.is_lettered for affixes in self.distinct_affixes], bool)[self.affix_index]

    @cached_property
    def proves_multipliers(self) -> bool:
        """Whether the letters are of several sizes, or stand beside a currency."""
        units = {affixes.unit for affixes in self.distinct_affixes}
        if not any(affixes.is_lettered for affixes in self.distinct_affixes):
            return False
        return len({LETTERS[unit] for unit in units & LETTERS.keys()}) > 1 or bool(units & CURRENCIES.keys())

    def may_group_with_points(self, name: str) -> bool:
        """Whether the cells are amounts in euros or the like, and every mark is a point before three digits."""
        euros = any(affixes.unit in CONTINENTAL for affixes in self.distinct_affixes) or re.search(r"€|\bEUR\b", name)
        return bool(euros and self.ambiguous.any() and not self.bodies.str.contains(_NO_THOUSANDS_POINT).any())

    def values(self, decimal: Mark, unit: str, multiply: bool = False) -> Floats:
        """NaN for a cell that does not fit the mark, or that has a unit other than the column's."""
        grouping: Mark = "," if decimal == "." else "."
        is_plain = len(self.bodies) <= SHORT_ROWS and not self.has(grouping)
        digits = self.bodies if is_plain else self.bodies.str.replace_all(grouping, "", literal=True)
        digits = digits if decimal == "." else digits.str.replace(",", ".", literal=True)
        numbers = digits.cast(pl.Float64, strict=False)
        if numbers.null_count() > digits.null_count():
            numbers = digits.str.replace_all("[ ']", "").cast(pl.Float64, strict=False)
        factors = np.array([_factor(affixes, unit, multiply) for affixes in self.distinct_affixes])
        with np.errstate(over="ignore"):
            values: Floats = numbers.to_numpy() * factors[self.affix_index]
        if any(percent := [affixes.unit == "%" for affixes in self.distinct_affixes]):
            values[np.array(percent)[self.affix_index]] /= 100
        values[~(self.fit_point if decimal == "." else self.fit_comma) | np.isinf(values)] = np.nan
        return values


def _factor(affixes: Affixes, unit: str, multiply: bool) -> float:
    if multiply and affixes.unit in LETTERS:
        return affixes.factor * LETTERS[affixes.unit]
    if affixes.flag.isalpha() and not affixes.unit and unit in UNITS:  # Among hours, 5 d is days.
        return np.nan
    return affixes.factor if affixes.unit in ("", "%", "true", unit) else np.nan


def _usual_affixes(texts: Texts) -> tuple[str, str, Affixes] | None:
    sample = texts.gather_every(len(texts) // 20).to_list()
    sample = [text for text in sample if len(text) < 60 and not _NO_CENTS.search(text.translate(TO_HALF_WIDTH))]
    cells = [parts for text in sample if (parts := _CELL.fullmatch(text)) and " " not in parts[2]]
    for (prefix, suffix), _ in Counter((parts[1], parts[3]) for parts in cells).most_common():
        if (prefix, suffix) == ("-", ""):
            return "", "", BARE
        if affixes := _affixes(prefix.translate(TO_HALF_WIDTH), suffix.translate(TO_HALF_WIDTH)):
            return prefix, suffix, affixes
    return None

"""Recognising row counters, ids and codes by a numeric column's name. Its values can only rule that out."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal
from unicodedata import normalize

from engine.data.column import Column
from engine.data.table import Table

Identifier = Literal["counter", "id", "postcode", "code", "quality_flag"]


def _listed(text: str) -> list[str]:
    return text.split()


# Names are compared in lower case, without spaces and punctuation. Sets are much quicker to build than patterns.
_NUMBER = _listed("no nr num number #")
_THINGS = _listed("""
    account acct applicant application article batch booking branch building card case claim client contract cust
    customer dept device doc document emp employee fax house invoice item listing loan lot member model object order
    part participant passenger patient person phone player policy product property receipt record ref reference
    registration respondent roll sample school serial shop site staff station store student subject tel telephone
    ticket transaction user
""")
_COUNTERS = {
    *_listed("no nr # n° sno rowid rowindex rowname rownames 番号 번호"),
    *(row + number for row in _listed("row sl sr seq obs line entry lfd") for number in _NUMBER),
}
"""Whole names."""
_MAYBE_COUNTERS = set(_listed("index idx row number num obs observation case record entry instant order seq serial 行"))
_LAST_WORDS: dict[Identifier, set[str]] = {
    "postcode": set(_listed("zip zip5 zipcode postcode postalcode pincode plz postleitzahl cep codepostal")),
    "quality_flag": set(_listed("qualityflag qualitycode qcflag qccode qaflag qflag qc")),
    "id": {
        *_listed("id uid pid identifier geoid nr"),
        *(thing + number for thing in _THINGS for number in (*_NUMBER, "id", "key")),
    },
    "code": set(_listed("code código codigo codice fips isbn ean upc gtin sku barcode naics ssn")),
}
"""A name's last word, or its last two."""
_FIRST_WORDS: dict[str, Identifier] = {"id": "id", "code": "code", "código": "code", "codigo": "code"}
_ENDINGS: dict[Identifier, list[str]] = {
    "counter": _listed("連番 通番 項番 通し番号 行番号 序号 序號 순번 연번"),
    "postcode": _listed("郵便番号 〒 邮编 邮政编码 郵遞區號 우편번호"),
    "quality_flag": _listed("品質情報 品質フラグ 均質番号 現象なし情報"),
    "id": _listed("番号 店番 编号 編號 学号 번호 nummer"),
    "code": _listed("コード 品番 型番 代码 代碼 编码 코드"),
}
"""For languages that join their words."""
_CLASS_ENDINGS = tuple(_listed("class type category kind 区分 種別 種類 分類 タイプ"))
_QUANTITY_WORDS = set(_listed("of per count total mean avg rate size length lines mm cm inch day week month year"))
_QUANTITY_ENDINGS = ("レコード", "原子番号", "週番号", "月番号", "日番号")
_PHONE = re.compile("((?<!i)(?<!smart)phone|^tel|^fax|telefon|電話)$")
_SAMPLE_ROWS = 1000


def identifier_of(table: Table, column: Column) -> Identifier | None:
    named, name = _named(_words(column.name)), "".join(_words(column.name))
    if not (named or name in _MAYBE_COUNTERS or _PHONE.search(name)):
        return None
    values = column.values[:_SAMPLE_ROWS][column.present[:_SAMPLE_ROWS]]
    if (values % 1).any():
        return None
    distinct, first = len(set(values.tolist())) == len(values) > 1, column is table.columns[0]
    if name == "no" and (("yes",) in map(_words, table.names) or not (distinct or first)):
        return None  # Votes, or nitric oxide.
    if named:
        return named
    if name not in _MAYBE_COUNTERS:  # “Phone” could also count phones sold, but not in nine digits.
        return "id" if (values >= 1e8).all() else None
    # An index can also be one of prices, and a number one of visitors.
    # Filtering leaves wide gaps in pandas' row numbers.
    from_pandas = distinct and first and name == "index" and 2 * values.min() < values.max()
    return "counter" if from_pandas or (distinct and values.max() <= 2 * len(table)) else None


def is_named_as_class(column: Column) -> bool:
    """As “MS.SubClass” and “取引区分” are, and “students per class” is not."""
    words = _words(column.name)
    return "".join(words).endswith(_CLASS_ENDINGS) and _QUANTITY_WORDS.isdisjoint(words)


@lru_cache(20_000)
def _words(name: str) -> tuple[str, ...]:
    """“CustomerID”, “customer_id” and “Customer ID” all give “customer” and “id”."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\0-ÿ])(?=[A-Z])", " ", normalize("NFKC", name[:100]))
    return tuple(re.findall(r"(?:[^\W_]|°|〒)+|#", spaced.lower()))


@lru_cache(20_000)
def _named(words: tuple[str, ...]) -> Identifier | None:
    joined = "".join(words)
    if not words or joined in _COUNTERS:
        return "counter" if words else None
    if words[-1].isdigit():  # Repeated quality flags are numbered, but No.1 and No.2 may be two machines.
        return "quality_flag" if _named(words[:-1]) == "quality_flag" else None
    last = {words[-1], "".join(words[-2:])}
    found = [kind for kind, known in _LAST_WORDS.items() if last & known]
    found += [kind for kind, endings in _ENDINGS.items() if joined.endswith(tuple(endings))]
    if words[-1] in ("no", "cd") and not joined[-3:].isascii():  # 伝票No, 店舗CD
        found.append("id" if words[-1] == "no" else "code")
    kind = found[0] if found else _FIRST_WORDS.get(words[0])
    is_quantity = _QUANTITY_WORDS.intersection(words) or joined.endswith(_QUANTITY_ENDINGS)
    return None if is_quantity and kind != "quality_flag" else kind

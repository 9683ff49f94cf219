"""Which texts are levels of a category, and in what order."""

from __future__ import annotations

import re
from collections.abc import Sequence
from unicodedata import normalize

import polars as pl

SPREADSHEET_ERRORS = [
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!", "#FIELD!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NOM?", "#NOMBRE!", "#N/B", "#N/D", "#RIF!", "#VALORE!"),
    *("#VALOR!", "#¡VALOR!", "#¡REF!", "#¡DIV/0!", "#¿NOMBRE?", "#スピル!", "#Н/Д"),
]
"""What a failed formula leaves in a cell, as Excel writes it in several languages."""

_MONTHS = [
    *("jan(uary)?|[1一]月", "feb(ruary)?|[2二]月", "mar(ch)?|[3三]月", "apr(il)?|[4四]月", "may|[5五]月"),
    *("june?|[6六]月", "july?|[7七]月", "aug(ust)?|[8八]月", "sep(t|tember)?|[9九]月", "oct(ober)?|(10|十)月"),
    *("nov(ember)?|(11|十一)月", "dec(ember)?|(12|十二)月"),
]
_WEEKDAYS = [
    *("mo(n|nday)?|月(曜日?)?", "tu(es?|esday)?|火(曜日?)?", "we(ds?|dnesday)?|水(曜日?)?"),
    *("th(u|urs?|ursday)?|木(曜日?)?", "fr(i|iday)?|金(曜日?)?", "sa(t|turday)?|土(曜日?)?", "su(n|nday)?|日(曜日?)?"),
]
_MOST_CALENDAR_LEVELS = 60
_FIRST_NUMBER = r"(?s)^([^0-9]*?)((?:^-)?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)(.*)$"


def folded(text: str) -> str:
    """The same for texts that differ only in case or width."""
    return normalize("NFKC", text).casefold()


def in_natural_order(names: pl.Series) -> pl.Series:
    """Distinct texts: months and weekdays as in the calendar, numbers within them by value, and else sorted."""
    names = names.sort()
    if len(names) <= _MOST_CALENDAR_LEVELS and (places := _calendar_places(names.to_list())):
        return names.gather(sorted(range(len(names)), key=places.__getitem__))
    if not names.str.contains("[0-9０-９]").any():
        return names
    narrow = names.str.normalize("NFKC")
    before, number, after = narrow.str.extract_groups(_FIRST_NUMBER).struct.unnest()
    keys = {
        "before": before.fill_null(narrow),
        "number": number.str.replace_all(",", "", literal=True).cast(pl.Float64),
        "after": after.str.replace_all("[0-9]+", "0" * 12 + "$0").str.replace_all("0*([0-9]{12})", "$1"),
    }
    return pl.DataFrame(keys | {"name": names}).sort(list(keys), maintain_order=True)["name"]


def _calendar_places(names: Sequence[str]) -> list[int]:
    """Empty unless over two thirds are months, or weekdays. The others, such as “holiday”, go last."""
    words = [folded(name).strip("().") for name in names]
    for cycle in (_MONTHS, _WEEKDAYS):
        places = [next((k for k, name in enumerate(cycle) if re.fullmatch(name, word)), len(cycle)) for word in words]
        if 3 * places.count(len(cycle)) < len(places):
            return places
    return []

"""Categories that fit the known rows and say nothing of new ones, and columns that give the answer away."""

import re

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.column import Column
from engine.data.levels import folded
from engine.model.terms.levels import coded

_LEAST_OUTCOMES = 10
"""With fewer rows of yes or of no, a column can match them by chance."""
_LEAST_REPEATS = 3
_NEARLY_ALL, _ONE_SIDED = 0.9, 0.3
"""Shares of the variance of yes or no."""
_MANY_NAMES = 20
_PERSON = re.compile(
    "(first|last|given|family|full|sur|fore|customer|client|patient|student|employee|member)name"
    "|.*氏名|姓|姓名|お名前|(顧客|会員|患者|生徒|社員)名"
)


def gives_the_answer(column: Column, rows: Ints, target: Floats, has_levels: bool) -> bool:
    """Whether its level fixes the target, as a sample's id does; or, for yes or no, its level or its blanks nearly do.

    A measurement is never judged by its values here, as it may follow the target closely by a law of nature.
    """
    outcomes, counts = np.unique(target, return_counts=True)
    if len(outcomes) > 2:
        return has_levels and _fixes(coded(column)[0][rows] + 1, target)
    if len(outcomes) < 2 or counts.min() < _LEAST_OUTCOMES:
        return False
    yes, given = (target == outcomes[1]).astype(float), column.present[rows]
    is_flag = column.kind == "number" and np.isin(column.values[rows][given], (0, 1)).all()
    if _explained(coded(column)[0][rows] + 1 if has_levels or is_flag else given * 1, yes) > _NEARLY_ALL:
        return True
    # Only those who left give a reason for leaving, though not all of them do.
    return _explained(given * 1, yes) > _ONE_SIDED and abs(yes[given].mean() - 0.5) > 0.49


def is_mostly_new(column: Column, fitted: Ints, other: Column, rows: Ints) -> bool:
    """Whether these rows of `other` fill two cells or more, and mostly with levels that no fitted row has."""
    (codes, levels), (new_codes, new_levels) = coded(column), coded(other)
    if len(wanted := new_codes[rows][new_codes[rows] >= 0]) < 2:
        return False
    known = {levels[code] for code in np.flatnonzero(np.bincount(codes[fitted] + 1)[1:]).tolist()}
    unseen = sum(count for level, count in zip(new_levels, np.bincount(wanted), strict=False) if level not in known)
    return bool(unseen > len(wanted) / 2)


def holds_names_of_people(column: Column) -> bool:
    """A bare “name” may be that of a species or a country, so it needs many texts of two words or more."""
    heading, names = re.sub(r"[\W_]", "", folded(column.name)), column.levels[1][:200]
    if heading in ("name", "名前"):
        return len(names) > _MANY_NAMES and sum(len(name.split()) > 1 for name in names) > 0.8 * len(names)
    return bool(_PERSON.fullmatch(heading))


def _fixes(codes: Ints, target: Floats) -> bool:
    last = np.zeros(codes.max() + 1)
    last[codes] = target
    return bool((last[codes] == target).all() and len(codes) - len(np.unique(codes)) >= _LEAST_REPEATS)


def _explained(codes: Ints, target: Floats) -> float:
    """The adjusted R² of the levels' means."""
    counts = np.bincount(codes)
    misses = target - (np.bincount(codes, target) / np.maximum(counts, 1))[codes]
    freedom = len(codes) - np.count_nonzero(counts)
    return float(1 - misses @ misses / freedom / target.var(ddof=1)) if freedom else 0.0

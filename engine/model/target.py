"""Which family suits a target, and the target's values as a model is fitted to them."""

from dataclasses import replace
from heapq import nlargest

import numpy as np

from engine.arrays import Flags, Floats
from engine.data.column import Column
from engine.data.formula.syntax import literal, reference
from engine.data.levels import SPREADSHEET_ERRORS, folded
from engine.data.table import Table
from engine.model.spec import FamilyName, ModelSpec
from engine.problems import Refilter, Refusal, Remedy
from engine.text.format import listing, quoted
from engine.text.option_names import with_options
from engine.text.translation import _

_ANSWERS = ({"yes", "no"}, {"true", "false"}, {"はい", "いいえ"})
_YES = {"yes", "true", "はい", "あり", "有り", "有"}
_SAMPLE = 64


def automatic_family(table: Table, target: Column) -> FamilyName:
    """Logistic for texts, and for both 0 and 1 with nothing else in the rows that are not excluded."""
    if target.kind != "number":
        return "logistic" if target.kind == "text" else "linear"
    for rows in (slice(_SAMPLE), slice(None)):  # The first rows settle it for most columns.
        zeros, ones = target.values[rows] == 0, target.values[rows] == 1
        if (table.active[rows] & target.present[rows] & ~zeros & ~ones).any():
            return "linear"
    return "logistic" if zeros.any() and ones.any() else "linear"


def with_target(table: Table, spec: ModelSpec, column: int) -> ModelSpec:
    """A new target gets its automatic family. The logarithm and the exposure belonged to the old one."""
    if column == spec.target:
        return spec
    return with_family(spec.predicting(column), automatic_family(table, table.column(column)))


def with_family(spec: ModelSpec, family: FamilyName) -> ModelSpec:
    """Without the options that only another family has."""
    exposure = spec.exposure if family == "poisson" else None
    return replace(spec, family=family, exposure=exposure, log_target=spec.log_target and family == "linear")


def is_yes_or_no(table: Table, column: Column) -> bool:
    """Whether it holds yes and no, true and false, or はい and いいえ."""
    if column.kind != "text" or not set(map(folded, _some_texts(table, column))) <= set().union(*_ANSWERS):
        return False
    return set(map(folded, _texts(table, column))) in _ANSWERS


def may_be_target(table: Table, column: Column) -> bool:
    """Texts are judged by a sample, as counting them in a long column would stall the window."""
    return column.kind != "text" or len(set(map(folded, _some_texts(table, column)))) <= 2


def outcomes(table: Table, spec: ModelSpec) -> tuple[str, str]:
    """What counts as 0, and what as 1. Unless the model says, that is the word for yes, or else the later level."""
    assert spec.target is not None
    target, chosen = table.column(spec.target), spec.target_reference or ""
    if target.kind != "text":
        return "0", "1"
    texts = _texts(table, target)
    if len(texts) == 1:
        raise _one_outcome(target, next(iter(texts)))
    if len(texts) != 2:
        raise _many_texts(table, target, texts)
    no, yes = sorted(texts, key=lambda text: (text != chosen, folded(text) != folded(chosen), folded(text) in _YES))
    return no, yes


def as_numbers(table: Table, spec: ModelSpec, target: Column) -> Column:
    """Two texts become 0 and 1. Options that the family does not have are refused."""
    if spec.log_target and spec.family != "linear":
        message = _("Only a linear model can take the logarithm of its target “{name}”.").format(name=target.name)
        remedies = (Remedy(_("Do without the logarithm"), with_family(spec, spec.family)),)
        raise Refusal("log_target_family", message, (target.name,), remedies + _use(spec, target, "linear"))
    if spec.exposure is not None and spec.family != "poisson":
        message = with_options(_("An exposure needs --family poisson."))
        remedies = (Remedy(_("Do without the exposure"), with_family(spec, spec.family)),)
        raise Refusal("exposure_family", message, (), _use(spec, target, "poisson") + remedies)
    if target.kind == "date" and spec.family != "linear":
        message = _("“{name}” holds dates, which only a linear model can predict.").format(name=target.name)
        raise Refusal("date_target", message, (target.name,), _use(spec, target, "linear"))
    if target.kind != "text":
        return target
    no, yes = outcomes(table, spec)
    if spec.family != "logistic":
        message = _("“{name}” holds two texts, which only a logistic model can predict.").format(name=target.name)
        raise Refusal("not_numeric", message, (target.name,), _use(spec, target, "logistic"))
    codes, names = target.levels
    known = {folded(no): 0, folded(yes): 1} | {no: 0, yes: 1}
    numbers = [known.get(name, known.get(folded(name), np.nan)) for name in names]
    return Column(target.id, target.name, np.array([*numbers, np.nan])[codes])


def check_target(table: Table, spec: ModelSpec, target: Column, used: Flags) -> None:
    """Refuses values in the fitted rows that the family cannot give. `target` is from `as_numbers`."""
    if spec.family == "linear":
        return
    values = target.values
    if spec.family == "logistic":
        wrong = used & (values != 0) & (values != 1)
        message = _("A logistic model needs a target of 0 and 1, but “{name}” is {value} in row {row}.")
    else:
        wrong = used & (values < 0)
        message = _("A count cannot be negative, but “{name}” is {value} in row {row}.")
    if wrong.any():
        row, counts = int(wrong.argmax()), (values[used] >= 0).all() and not (values[used] % 1).any()
        remedies = _use(spec, target, "linear") + (_use(spec, target, "poisson") if counts else ())
        message = message.format(name=target.name, value=target.text(row), row=row + 1)
        raise Refusal("target_values", message, (target.name,), remedies)
    some = (used & (values > 0)).any()
    if not some or (spec.family == "logistic" and not (used & (values == 0)).any()):
        raise _one_outcome(target, outcomes(table, spec)[int(some)])


def check_exposure(table: Table, spec: ModelSpec, rows: Flags) -> None:
    """Of the `rows` that are otherwise fit to use, one with no exposure and no count says nothing, and is left out."""
    if spec.exposure is None or spec.target is None:
        return
    exposure, counts = table.column(spec.exposure), table.column(spec.target).values
    remedies = (Remedy(_("Do without the exposure"), replace(spec, exposure=None)),)
    if exposure.kind != "number" or exposure.id == spec.target:
        message = _("“{name}” cannot be the exposure, which is a column of numbers other than the target.")
        raise Refusal("bad_exposure", message.format(name=exposure.name), (exposure.name,), remedies)
    wrong = rows & ~np.isnan(counts) & ((exposure.values < 0) | (exposure.values == 0) & (counts != 0))
    if wrong.any():
        row = int(wrong.argmax())
        message = _("An exposure must be above 0, but “{name}” is {value} in row {row}. Correct or exclude that row.")
        message = message.format(name=exposure.name, value=exposure.text(row), row=row + 1)
        raise Refusal("bad_exposure", message, (exposure.name,), remedies)


def fitted_target(target: Column, spec: ModelSpec, used: Flags) -> Floats:
    if not spec.log_target:
        return target.values
    if not (target.values[used] > 0).all():
        message = _("“{name}” has values that are not above 0, which have no logarithm.")
        raise Refusal("no_logarithm", message.format(name=target.name), (target.name,))
    return np.log(np.where(target.values > 0, target.values, np.nan))


def _use(spec: ModelSpec, target: Column, family: FamilyName) -> tuple[Remedy, ...]:
    """The remedy of changing to this family; none if it cannot take the target's kind."""
    labels = {
        "linear": _("Use a linear model"),
        "logistic": _("Use a logistic model"),
        "poisson": _("Use a Poisson model"),
    }
    return (Remedy(labels[family], with_family(spec, family)),) if target.kind != "text" or family == "logistic" else ()


def _one_outcome(target: Column, value: str) -> Refusal:
    message = _("“{name}” is {value} in every usable row, so there is nothing to tell apart.")
    return Refusal("one_outcome", message.format(name=target.name, value=value), (target.name,))


def _many_texts(table: Table, target: Column, texts: dict[str, int]) -> Refusal:
    commonest, remedies = nlargest(4, texts, key=texts.__getitem__), []
    if 2 < len(texts) <= _SAMPLE:
        kept = [name for name in target.levels[1] if folded(name) in map(folded, commonest[:2])]
        literals = ", ".join(map(literal, [*kept, ""]))
        rule = f"({table.filter}) and " * bool(table.filter) + f"{reference(target.name)} in ({literals})"
        label = _("Keep the rows of “{first}” and “{second}”").format(first=commonest[0], second=commonest[1])
        remedies.append(Remedy(label, Refilter(rule)))
    message = _(
        "“{name}” holds {count:,} different texts, such as {texts}. A target needs numbers, or two texts for yes or "
        "no. Filter the rows down to two, or compute a column of 0 and 1."
    ).format(name=target.name, count=len(texts), texts=listing(quoted(commonest)))
    return Refusal("not_numeric", message, (target.name,), tuple(remedies))


def _texts(table: Table, column: Column) -> dict[str, int]:
    """Its levels in order. Where there are more than two, each has its number of rows that are not excluded.

    Those without rows then do not count, and “Yes” and “yes” are one, in the commoner spelling.
    """
    codes, names = column.levels
    if len(names) <= 2:
        return dict.fromkeys(names, 0)
    counts = np.bincount(codes[table.active] + 1)[1:]
    texts = {names[level]: int(counts[level]) for level in np.flatnonzero(counts)}
    if not 2 < len(texts) <= _SAMPLE:
        return texts
    usual = {folded(text): text for text in sorted(texts, key=texts.__getitem__)}.values()
    return {text: count for text, count in texts.items() if text in usual}


def _some_texts(table: Table, column: Column) -> set[str]:
    rows = np.arange(0, len(table), max(1, len(table) // _SAMPLE))
    return {text.strip() for text in column.take(rows[table.active[rows]]).listed()} - {"", *SPREADSHEET_ERRORS}

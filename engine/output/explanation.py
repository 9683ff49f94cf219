"""The features' effects in sentences, as a table, and as the bars of a chart."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from math import e, floor, isfinite, log10

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.effects import HOUR, MINUTE, MOST_PARTNERS, SECOND, YEAR, Effect, Split
from engine.data.column import Convention, plain_texts
from engine.data.units import logarithm_of, unit_of
from engine.model.terms.basis import Basis
from engine.text.format import figure, in_sequence, listing, quoted, with_note
from engine.text.glossary import explained
from engine.text.headings import limit_headings
from engine.text.result_table import ResultTable
from engine.text.ticks import without_thousands_mark
from engine.text.translation import _, language, ngettext

_MOST_FEATURES, _MOST_LEVELS, LEADING_BARS = 5, 3, 12


@dataclass(frozen=True)
class Bar:
    feature: str
    step: str
    change: float
    low: float
    high: float
    """NaN, like `low`, where there is no interval."""
    unclear: bool
    text: str
    """The change, rounded and signed."""
    sentence: str
    ratios: tuple[float, ...] = ()
    """Of the odds or the rate, with its limits."""


@dataclass(frozen=True)
class EffectBars:
    bars: tuple[Bar, ...]
    axis: str
    caption: str


def sentences(analysis: Analysis) -> list[str]:
    """A few for each of the features that matter most: on a category's leading level, or on all of a curve."""
    features: dict[str, list[Effect]] = {}
    for effect in _leading(analysis.effects, levels=1):
        if not (effect.step == "blank" and effect.unclear):
            features.setdefault(effect.feature.name, []).append(effect)
    wording = _Wording(analysis)
    return [wording.sentence(*effects) for effects in [*features.values()][:_MOST_FEATURES]]


def effect_bars(analysis: Analysis, most: int | None = LEADING_BARS) -> EffectBars:
    """With None for `most`, every level of every feature."""
    wording, effects = _Wording(analysis), analysis.effects
    if most is not None and len(effects) > most:
        effects = _leading(effects, _MOST_LEVELS)[:most]
    bars = tuple(map(wording.bar, effects))
    caption = [
        _("Each bar is for a typical step of its feature."),
        _("The order is by share of the variation explained, not by length."),
    ]
    if any(bar.low < bar.high for bar in bars):
        caption.append(_("Lines are {level} confidence intervals.").format(level=analysis.spec.level_text))
        caption += [_("They are too narrow, as a search chose the terms.")] * analysis.spec.searched
    if any(bar.unclear for bar in bars):
        caption.append(_("A hollow dot cannot be told from zero."))
    return EffectBars(bars, wording.axis, in_sequence(caption))


def effect_table(analysis: Analysis) -> ResultTable:
    chart = effect_bars(analysis)
    header = [_("feature"), _("step in it"), explained("effect", _("difference"))]
    header += limit_headings("confidence", analysis.spec.level_text) * any(isfinite(bar.low) for bar in chart.bars)
    rows = [(bar.feature, bar.step, bar.change, bar.low, bar.high)[: len(header)] for bar in chart.bars]
    if name := {"logistic": _("odds ratio"), "poisson": _("rate ratio")}.get(analysis.spec.family):
        limits = [explained("ratio_limit", text) for text in (_("ratio low"), _("ratio high"))]
        added = [explained(f"{analysis.spec.family}_ratio", name), *limits * (len(header) > 3)]
        rows = [(*row, *bar.ratios[: len(added)]) for row, bar in zip(rows, chart.bars, strict=True)]
        header += added
    return ResultTable(header, rows, chart.axis)


def effect_records(analysis: Analysis) -> list[dict[str, object]]:
    wording = _Wording(analysis)
    return [
        {
            "feature": effect.feature.name,
            "step": effect.step,
            "from": effect.feature.levels[int(effect.start)] if effect.feature.levels else effect.start,
            "to": effect.feature.levels[int(effect.end)] if effect.feature.levels else effect.end,
            "change": effect.change,
            "low": effect.change - effect.margin,
            "high": effect.change + effect.margin,
            **wording.figures(effect),
            "importance": analysis.importances[effect.feature.column],
            "sentence": wording.sentence(effect),
        }
        for effect in analysis.effects
    ]


def _leading(effects: list[Effect], levels: int) -> list[Effect]:
    seen: Counter[int] = Counter()
    kept = []
    for effect in effects:
        seen[effect.feature.column] += effect.step == "levels"
        if seen[effect.feature.column] <= levels:
            kept.append(effect)
    return kept


class _Wording:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._target, self._log_base = logarithm_of(analysis.target) or (analysis.target.title, 0.0)
        self._yes_or_no = analysis.spec.family == "logistic"
        if self._yes_or_no:
            self._target, self._log_base = analysis.outcome, 0.0
        elif analysis.spec.multiplicative:
            self._target, self._log_base = analysis.target.title, e
        self._unit = "%" if self._yes_or_no else "" if self._log_base else unit_of(analysis.target)

    @property
    def axis(self) -> str:
        names = {"%": _("percentage points"), "date": _("days")}
        unit = "%" if self._log_base else names.get(self._unit, self._unit)
        text = _("Difference in “{target}” ({unit})") if unit else _("Difference in “{target}”")
        text = _("Difference in the chance of “{target}” ({unit})") if self._yes_or_no else text
        return text.format(target=self._target, unit=unit)

    def figures(self, effect: Effect) -> dict[str, float]:
        """By their keys in JSON: those in the target's own terms, where the linear predictor's are not."""
        if not (self._yes_or_no or self._log_base):
            return {}
        shown = self._shown(effect)
        if self._yes_or_no:
            named = {"odds_ratio": _ratios(effect), "points": shown}
        else:
            named = {"ratio": _ratios(effect, self._log_base), "percent": shown}
        ends = "", "_low", "_high"
        found = {name + end: each for name, three in named.items() for end, each in zip(ends, three, strict=True)}
        return (
            found | {"marginal": effect.marginal[0], "marginal_error": effect.marginal[1]} if self._yes_or_no else found
        )

    def bar(self, effect: Effect) -> Bar:
        change, low, high = self._shown(effect)
        step = self._step(effect)[0]
        rounded = _rounded(change, (high - low) / 2)
        text = _sign(rounded) + figure(abs(rounded), 12) + ("%" if self._log_base else "")
        words = text, self.sentence(effect)
        return Bar(effect.feature.label, step, change, low, high, effect.unclear, *words, tuple(_ratios(effect)))

    def sentence(self, effect: Effect, *further: Effect) -> str:
        """`further` are the next stretches of a curve."""
        alone = len(self._analysis.design.encoding.inputs) == 1
        claim = self._claim(effect, self._step(effect)[1])
        parts = [(_("{claim}.") if alone else _("{claim}, other things equal.")).format(claim=claim)]
        if self._yes_or_no and not effect.unclear:
            ratio, low, high = (figure(each, 3) for each in _ratios(effect))
            text = (
                _("The odds ratio is {ratio} ({low} to {high}).")
                if effect.margin > 0
                else _("The odds ratio is {ratio}.")
            )
            parts.append(text.format(ratio=ratio, low=low, high=high))
        if effect.split:
            parts.append(self._split(effect, effect.split))
        parts += map(self._next_stretch, further)
        if effect.unclear and effect.collinear:
            parts.append(_("It moves too closely with other features to be told apart from them."))
        if len(effect.varies_with) > MOST_PARTNERS:
            parts.append(_("That is an average over the rows."))
        elif effect.varies_with and not effect.split:
            parts.append(_("That is an average: it varies with {names}.").format(names=_few(effect.varies_with)))
        if effect.includes and not effect.unclear:
            text = _("The exception is {names}, which always changes with it and is counted in.")
            parts.append(text.format(names=_few(effect.includes)))
        return in_sequence(parts)

    def _split(self, effect: Effect, split: Split) -> str:
        each = [replace(effect, change=change) for change in split.changes]
        if self._yes_or_no:
            text = _("The odds ratio is {one} where “{name}” is {first}, and {other} where it is {second}.")
            one, other = (figure(_ratios(part)[0], 3) for part in each)
        else:
            text = _("The difference is {one} where “{name}” is {first}, and {other} where it is {second}.")
            one, other = (self._signed(part)[0] for part in each)
        first, second = (self._value(split.feature, value, occurs=True) for value in split.values)
        return text.format(name=split.feature.name, one=one, other=other, first=first, second=second)

    def _next_stretch(self, effect: Effect) -> str:
        change, low, high = self._signed(effect)
        if effect.margin > 1e-9 * abs(effect.change):
            change = with_note(change, _("{low} to {high}").format(low=low, high=high))
        start, end = (self._value(effect.feature, value) for value in (effect.start, effect.end))
        return _("From {start} to {end}, the difference is {change}.").format(start=start, end=end, change=change)

    def _signed(self, effect: Effect) -> list[str]:
        """The change and its limits, rounded and with their unit."""
        _change, low, high = shown = self._shown(effect)
        return [_sign(each) + self._amount(_rounded(each, (high - low) / 2)) for each in shown]

    def _shown(self, effect: Effect) -> list[float]:
        """The change and its limits. For a logarithm, they are percentages of what it was taken of."""
        change, margin = effect.probability if self._yes_or_no else (effect.change, effect.margin)
        figures = change + np.array([0.0, -margin, margin])
        if self._yes_or_no:
            figures = figures.clip(-1, 1)
        with np.errstate(over="ignore"):
            shown = 100 * np.expm1(figures * np.log(self._log_base)) if self._log_base else figures
        return [float(each) * (100 if self._unit == "%" else 1) for each in shown]

    def _claim(self, effect: Effect, step: str) -> str:
        change, low, high = self._shown(effect)
        margin = (high - low) / 2
        fields = {"step": step, "target": self._target}
        if effect.unclear and effect.split:
            text = _("{step}, the difference in “{target}” depends on “{name}”")
            return text.format(name=effect.split.feature.name, **fields)
        if effect.unclear and self._yes_or_no:
            _ratio, low_text, high_text = (figure(each, 3) for each in _ratios(effect))
            text = _(
                "{step}, the data cannot tell whether the chance of “{target}” is higher or lower "
                "(odds ratio {low} to {high})"
            )
            return text.format(low=low_text, high=high_text, **fields)
        if effect.unclear:
            _change, low_text, high_text = self._signed(effect)
            text = _("{step}, the data cannot tell whether “{target}” is higher or lower ({low} to {high})")
            return text.format(low=low_text, high=high_text, **fields)
        if not change:
            return _("{step}, “{target}” is no different").format(**fields)
        limits = " " * (language() == "ja")  # Between a figure and the word after it.
        if margin > 1e-9 * abs(change) and self._log_base:  # The interval is not symmetric.
            near, far = (self._amount(_rounded(end, margin)) for end in sorted((low, high), key=abs))
            limits = _(" (between {low} and {high})").format(low=near, high=far)
        elif margin > 1e-9 * abs(change):
            limits = _(", give or take {margin}").format(margin=self._amount(_rounded(margin, margin)))
        return self._direction(change > 0).format(
            change=self._amount(_rounded(change, margin)), limits=limits, **fields
        )

    def _direction(self, rises: bool) -> str:
        if self._yes_or_no:
            up = _("{step}, the chance of “{target}” is {change} higher{limits}")
            down = _("{step}, the chance of “{target}” is {change} lower{limits}")
        elif self._unit == "date":
            up = _("{step}, “{target}” is {change} later{limits}")
            down = _("{step}, “{target}” is {change} earlier{limits}")
        else:
            up = _("{step}, “{target}” is {change} higher{limits}")
            down = _("{step}, “{target}” is {change} lower{limits}")
        return up if rises else down

    def _amount(self, size: float) -> str:
        return f"{figure(abs(size), 12)}%" if self._log_base else difference_in(abs(size), self._unit)

    def _step(self, effect: Effect) -> tuple[str, str]:
        """In short for a chart, and as the start of a sentence."""
        name, column = effect.feature.name, self._analysis.table.column(effect.feature.column)
        if effect.feature.of_time and (series := self._analysis.series):
            count = round(effect.end - effect.start)
            more = ngettext("With {count} more public holiday", "With {count} more public holidays", count).format(
                count=count
            )
            return f"+{count}", _("On a public holiday") if series.calendar.frequency == "day" else more
        if effect.step == "difference":
            unit = unit_of(column)
            dated, step = unit == "date", effect.end * (100 if unit == "%" else 1)
            size = _duration(step) if dated else difference_in(step, unit)
            short = _("{count} pts").format(count=figure(step, 12)) if unit == "%" else size
            text = _("Where “{name}” is {size} later") if dated else _("Where “{name}” is {size} higher")
            return f"+{short}", text.format(size=size, name=name)
        if effect.step == "ratio":
            if effect.end >= 2:
                times = figure(effect.end, 12)
                return f"×{times}", _("Where “{name}” is {times} times as high").format(times=times, name=name)
            size = f"{figure(100 * (effect.end - 1), 3)}%"
            return f"+{size}", _("Where “{name}” is {size} higher").format(size=size, name=name)
        if effect.step == "blank":
            text = _("Where “{name}” is blank rather than at its mean")
            return _("mean → blank"), text.format(name=effect.feature.column_name)
        start, end = (
            self._value(effect.feature, value, effect.step == "values") for value in (effect.start, effect.end)
        )
        if effect.step == "levels":
            text = _("Where “{name}” is “{end}” rather than “{start}”")
        else:
            text = _("Where “{name}” is {end} rather than {start}")
        return f"{start} → {end}", text.format(name=name, start=start, end=end)

    def _value(self, feature: Basis, value: float, occurs: bool = False) -> str:
        """One that `occurs` in the column is written as it was typed."""
        column = self._analysis.table.column(feature.column)
        if feature.levels:
            return feature.level_labels[int(value)]
        if occurs and column.typed is not None:
            return column.text(int(np.argmax(column.values == value)))
        if column.kind == "date":
            return str(plain_texts(np.array([value]), "date", Convention())[0])
        if (unit := unit_of(column)) == "%":
            return f"{figure(100 * value, 12)}%"
        return without_thousands_mark(with_unit(value, unit), value)


def _ratios(effect: Effect, base: float = e) -> list[float]:
    """What the change and its limits multiply by, where the linear predictor is a logarithm."""
    with np.errstate(over="ignore"):
        return [float(base**each) for each in effect.change + np.array([0.0, -effect.margin, effect.margin])]


def _few(names: tuple[str, ...]) -> str:
    return listing(quoted(names), most=3)


def _rounded(number: float, margin: float) -> float:
    """To the second digit of the margin, or to three digits if there is none."""
    if not (isfinite(number) and number):
        return number
    size = min(margin, abs(number)) if margin > 1e-9 * abs(number) else abs(number) / 10
    return round(number, 1 - floor(log10(size)))


def _sign(number: float) -> str:
    return "+" if number > 0 else "−" if number < 0 else ""


def with_unit(number: float, unit: str) -> str:
    text = figure(number, 12)
    if unit in ("¥", "$", "€", "£"):
        return "−" * (number < 0) + unit + text.removeprefix("−")
    return f"{text} {unit}".strip()


def difference_in(size: float, unit: str) -> str:
    if unit == "%":
        text = ngettext("{count} percentage point", "{count} percentage points", 1 if size == 1 else 2)
        return text.format(count=figure(size, 12))
    return _duration(size, 1) if unit == "date" else with_unit(size, unit)


def _duration(days: float, unit: float | None = None) -> str:
    """Without a unit, in the greatest of which it is a whole number."""
    units = (YEAR, 1, HOUR, MINUTE)
    unit = unit or next((each for each in units if days >= each and round(days / each, 6) % 1 == 0), SECOND)
    number = 1 if round(days / unit, 9) == 1 else 2
    texts = {
        YEAR: ngettext("{count} year", "{count} years", number),
        1: ngettext("{count} day", "{count} days", number),
        HOUR: ngettext("{count} hour", "{count} hours", number),
        MINUTE: ngettext("{count} minute", "{count} minutes", number),
        SECOND: ngettext("{count} second", "{count} seconds", number),
    }
    return texts[unit].format(count=figure(days / unit, 12))

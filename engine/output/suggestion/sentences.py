"""What a search found, and what searching does to a model's statistics, in words."""

from math import isfinite, nan

from engine.analysis.suggestion.offer import Offer
from engine.analysis.suggestion.result import Gain, Validation
from engine.data.table import Table
from engine.model.formula.writing import part_text
from engine.model.spec import ModelSpec
from engine.text.format import in_sequence, listing, quoted, rounded_figure
from engine.text.translation import _, ngettext

_LEAST_GAIN = 0.01
_MOST_NAMED = 3


def search_caveat() -> str:
    return _(
        "A search chose the terms on these same rows, so the p-values and confidence limits flatter the model. "
        "Test it on new rows before you rely on them."
    )


def offer_line(offer: Offer, spec: ModelSpec | None, further: bool = False) -> str:
    """Beside the user's model, or None if that is refused. With `further`, a smaller step is set against the last."""
    found, step = offer.suggestion, offer.step_of(spec) if spec else None
    if not found.found:
        if offer.stopped:
            return _("The search was cancelled before it found a feature that helps.")
        assert offer.asked.target is not None
        text = _("No feature helps to predict “{name}” on new rows.")
        return text.format(name=offer.table.column(offer.asked.target).name)
    if spec and not step and not offer.stopped and _terms(spec) == _terms(found.spec):
        return _("The search found the model that you already have.")
    now = offer.error_of(spec) if spec else nan
    if step and not further:
        sentences = [_expected(offer, now)]
    else:
        sentences = [_would_be(offer, now)]
        if isfinite(now) and not offer.improves_on(spec):
            sentences.append(_("The gain is small.") if found.error.figure < now else _("That is no better."))
        if isfinite(now) and spec and spec.searched and not step:
            sentences.append(_("Your model came from a search, so its figure flatters it."))
    if offer.asked.family == "logistic" and isfinite(found.error.figure):
        first, text = found.steps[0], _("Smaller is better: 0 is perfect, and no features at all give {error}.")
        text = _("Smaller is better: 0 is perfect.") if first.size else text
        sentences.insert(1, text.format(error=rounded_figure(first.error.figure)))
    return in_sequence([_("The search was cancelled.")] * offer.stopped + sentences)


def gain_in_brief(gain: Gain) -> str:
    """Empty if it is too small to show."""
    return _("error −{share:.0%}").format(share=gain.share) if gain.share >= _LEAST_GAIN else ""


def gain_sentence(table: Table, gain: Gain) -> str:
    if gain.share < _LEAST_GAIN:
        return _("Adding it would gain next to nothing on new rows.")
    text = _("Adding {terms} would cut the error on new rows by about {share:.0%}.")
    return text.format(terms=part_text(table, gain.feature), share=gain.share)


def validation_note(validation: Validation) -> str:
    how = {
        "random": _("The error on new rows is from searching again without some rows, and predicting those."),
        "time": _("The error on new rows is from searching earlier rows and predicting later ones, by “{name}”."),
        "cluster": _("The error on new rows is from searching again without some clusters of “{name}”."),
    }[validation.kind].format(name=validation.column)
    sample = _("The search used a sample of {rows:,} rows.").format(rows=validation.rows)
    return in_sequence([how, *[sample] * validation.sampled])


def _terms(spec: ModelSpec) -> tuple[object, ...]:
    return set(spec.parts), spec.log_target, spec.intercept, spec.interactions, spec.penalty, spec.strength


def _expected(offer: Offer, error: float) -> str:
    if not isfinite(error):
        return _("This model was suggested. Its error on new rows is not known.")
    if offer.asked.family == "logistic":
        text = _("This suggested model should have a log-loss of about {error} on new rows.")
    else:
        text = _("This suggested model should be off by about {error} on new rows.")
    return text.format(error=_rounded(offer, error))


def _would_be(offer: Offer, now: float) -> str:
    names = quoted(offer.table.column(column).name for column in offer.suggestion.spec.feature_columns)
    error, count = offer.suggestion.error.figure, len(names)
    model = ngettext("A model of {count:,} feature", "A model of {count:,} features", count)
    if count <= _MOST_NAMED:
        model = _("A model with just {last}") if count == 1 else _("A model with {names} and {last}")
    model = model.format(count=count, names=listing(names[:-1]), last=names[-1])
    if not isfinite(error):
        text = _("{model} was found. Its error on new rows is not known.")
    elif offer.asked.family == "logistic" and isfinite(now):
        text = _("{model} would have a log-loss of about {error} on new rows, against {now} now.")
    elif offer.asked.family == "logistic":
        text = _("{model} would have a log-loss of about {error} on new rows.")
    elif isfinite(now):
        text = _("{model} would be off by about {error} on new rows, against {now} now.")
    else:
        text = _("{model} would be off by about {error} on new rows.")
    return text.format(model=model, error=_rounded(offer, error), now=_rounded(offer, now))


def _rounded(offer: Offer, error: float) -> str:
    text, target = rounded_figure(error), offer.table.find(offer.asked.target)
    return _("{count} days").format(count=text) if target and target.kind == "date" else text

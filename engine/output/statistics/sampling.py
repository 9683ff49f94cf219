"""The bootstrap beside the formula, and made-up data beside its truth."""

from __future__ import annotations

from collections.abc import Iterator
from math import nan

import numpy as np

from engine.analysis.sampling.samples import Bootstrap, NewSamples, Samples, spreads
from engine.model.sampling.generator import Generator
from engine.output.records import Record, record_rows
from engine.output.results import Results
from engine.problems import Problem
from engine.text.format import equation, figure, in_sequence
from engine.text.result_table import ResultTable
from engine.text.translation import _, ngettext


def truth_equation(generator: Generator) -> str:
    labels = [_("intercept"), *(f"x{k + 1}" for k in range(len(generator.slopes))), "x1²", "x1³"]
    values = np.array([generator.intercept, *generator.slopes, generator.square or nan, generator.cube or nan])
    left = {"linear": "y", "logistic": "logit(P(y = 1))", "poisson": "log(y)"}[generator.family]
    kept = np.flatnonzero(~np.isnan(values))
    return equation(left, [labels[k] for k in kept], values[kept], True, None, 6)


def made_up_note(generator: Generator) -> str:
    message = _("This data is made up, with the seed {seed}. The truth is {equation}.")
    return message.format(seed=generator.seed, equation=truth_equation(generator))


def sampling_parts(results: Results) -> Iterator[ResultTable | str]:
    if isinstance(found := results.resamples, Bootstrap):
        yield from _bootstrap_parts(found)
    if isinstance(drawn := results.new_samples, NewSamples):
        titles = _("term"), _("truth"), _("mean estimate"), _("standard deviation"), _("intervals"), _("misses")
        columns = dict(zip(titles, _coverage(drawn).values(), strict=True)) | {titles[0]: drawn.encoding.labels}
        yield ResultTable.of(columns, heading(drawn))


def sampling_problems(results: Results) -> list[Problem]:
    return [each for each in (results.resamples, results.new_samples) if isinstance(each, Problem)]


def sampling_record(results: Results) -> Record:
    """Only the keys of what was asked for."""
    record: Record = {"generator": vars(results.generator)} if results.generator else {}
    if isinstance(drawn := results.new_samples, NewSamples):
        record["samples"] = record_rows(**_coverage(drawn))
    if isinstance(found := results.resamples, Bootstrap):
        (low, high), clusters = found.limits, found.resampler.clusters
        terms = record_rows(term=found.encoding.names, std_error=found.std_errors, low=low, high=high, used=found.used)
        record["bootstrap"] = {"resamples": found.count, "cluster": clusters and clusters.column.name, "terms": terms}
    return record


def heading(samples: Samples) -> str:
    count = samples.count
    if isinstance(samples, NewSamples):
        return ngettext("{count:,} made-up sample", "{count:,} made-up samples", count).format(count=count)
    if clusters := samples.resampler.clusters:
        text = ngettext(
            "Bootstrap: {count:,} resample by “{name}”", "Bootstrap: {count:,} resamples by “{name}”", count
        )
        return text.format(count=count, name=clusters.column.name)
    return ngettext("Bootstrap: {count:,} resample", "Bootstrap: {count:,} resamples", count).format(count=count)


def term_in_words(samples: Samples, term: int) -> str:
    """How often the intervals missed, or the two pairs of limits."""
    estimates = samples.estimates[:, term]
    lost = int((~np.isfinite(estimates)).sum())
    others = [_("Without a finite estimate: {count:,}.").format(count=lost)] if lost else []
    if isinstance(samples, Bootstrap):
        text, level = _("{level} limits: {low} to {high} by the formula."), samples.analysis.spec.level_text
        low, high = (figure(ends[term], 4) for ends in samples.analysis.inference.limits)
        formula = text.format(level=level, low=low, high=high)
        low, high = (figure(ends[term], 4) for ends in samples.limits)
        own = _("By the bootstrap, {low} to {high}.").format(low=low, high=high)
        return in_sequence([formula, _too_few(samples) or own, *others])
    if not (count := int(samples.judged[term])):
        return in_sequence([_("This model has no intervals."), *others])
    missed = int(samples.missed[:, term].sum())
    text = _("{level} intervals that miss the truth: {missed:,} of {count:,}, so {share:.1%} cover it.")
    return in_sequence(
        [text.format(level=samples.spec.level_text, missed=missed, count=count, share=1 - missed / count), *others]
    )


def _too_few(found: Bootstrap) -> str:
    text = _("The bootstrap's limits need {count:,} resamples, and settle at about 2,000.")
    return text.format(count=found.fewest) if found.count < found.fewest else ""


def _bootstrap_parts(found: Bootstrap) -> Iterator[ResultTable | str]:
    inference = found.analysis.inference
    columns: Record = {
        _("term"): found.encoding.labels,
        _("formula SE"): inference.std_errors,
        _("bootstrap SE"): found.std_errors,
        _("formula low"): inference.limits[0],
        _("bootstrap low"): found.limits[0],
        _("formula high"): inference.limits[1],
        _("bootstrap high"): found.limits[1],
    }
    yield ResultTable.of(columns, heading(found))
    note = _("The limits are for {level}. The bootstrap's are percentiles of the refitted coefficients.")
    yield _too_few(found) or note.format(level=found.analysis.spec.level_text)
    estimates = found.estimates[:, found.analysis.fit.free]
    if count := int(np.isnan(estimates).any(axis=1).sum()):
        text = _("Resamples that leave a coefficient open, as when a level is not drawn: {count:,}. It skips those.")
        yield text.format(count=count)
    if count := int(np.isinf(estimates).any(axis=1).sum()):
        yield _("Resamples that are separated, and so count as infinite: {count:,}.").format(count=count)


def _coverage(drawn: NewSamples) -> Record:
    means = np.ma.masked_invalid(drawn.estimates).mean(axis=0).filled(nan)
    columns = {"term": drawn.encoding.names, "truth": drawn.truth, "mean": means, "spread": spreads(drawn.estimates)}
    return columns | {"intervals": drawn.judged, "misses": drawn.missed.sum(axis=0)}

"""The estimates of many samples. Each kind can be extended, so that one more sample costs one more fit."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, nan

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.sampling.made_up import describes
from engine.arrays import Flags, Floats, Ints
from engine.model.encoding import Encoding
from engine.model.sampling.bootstrap import Resampler
from engine.model.sampling.generator import SEEDS, Generator
from engine.model.spec import ModelSpec, factors_of
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.translation import _


@dataclass(frozen=True, eq=False)
class Bootstrap:
    analysis: Analysis
    count: int
    resampler: Resampler
    batches: tuple[tuple[Floats, Floats], ...]

    @classmethod
    def of(cls, analysis: Analysis, count: int, earlier: Samples | None = None) -> Bootstrap:
        if isinstance(earlier, Bootstrap) and earlier.analysis is analysis:
            resampler, batches = earlier.resampler, list(earlier.batches)
        else:
            resampler, batches = Resampler(analysis.table, analysis.spec, analysis.design, analysis.fit), []
        for batch in range(len(batches), needed := ceil(count / resampler.batch_size)):
            checkpoint(batch / needed)
            batches.append(resampler.refits(batch))
        return cls(analysis, count, resampler, tuple(batches))

    @property
    def encoding(self) -> Encoding:
        return self.analysis.design.encoding

    @cached_property
    def coefficients(self) -> Floats:
        """A row for each resample, from which its surface can be drawn."""
        return np.concatenate([batch[0] for batch in self.batches])[: self.count]

    @cached_property
    def estimates(self) -> Floats:
        """The same, but NaN where a resample leaves a coefficient open, and infinite where it is separated."""
        return np.concatenate([batch[1] for batch in self.batches])[: self.count]

    @property
    def used(self) -> Ints:
        """For each term, the resamples that say something of it."""
        return np.asarray((~np.isnan(self.estimates)).sum(axis=0))

    @property
    def fewest(self) -> int:
        """The resamples that it takes for one to lie beyond each limit."""
        return ceil(round(2 / (1 - self.analysis.spec.level), 6))

    @cached_property
    def std_errors(self) -> Floats:
        return spreads(self.estimates)

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        """Percentiles. NaN where resamples are too few, or a limit lies among the separated ones."""
        tail, limits = (1 - self.analysis.spec.level) / 2, np.full((2, len(self.encoding.terms)), nan)
        for term in np.flatnonzero(self.used >= self.fewest):
            values = self.estimates[:, term]
            with np.errstate(invalid="ignore"):
                limits[:, term] = np.quantile(values[~np.isnan(values)], (tail, 1 - tail))
        limits[np.isinf(limits)] = nan
        return limits[0], limits[1]


@dataclass(frozen=True, eq=False)
class NewSamples:
    generator: Generator
    spec: ModelSpec
    encoding: Encoding
    fits: dict[int, Floats]
    """By seed, oldest first: the estimates, and their lower and upper limits. NaN where there are none."""
    held_out: tuple[int, ...] = ()
    """The positions of the rows that each sample holds out."""

    @classmethod
    def of(
        cls, generator: Generator, spec: ModelSpec, earlier: Samples | None = None, held_out: tuple[int, ...] = ()
    ) -> NewSamples:
        _check(generator, spec)
        known, encoding, refusal = {}, None, None
        if isinstance(earlier, NewSamples) and earlier.is_like(generator, spec) and earlier.held_out == held_out:
            known, encoding = earlier.fits, earlier.encoding
        fits: dict[int, Floats | None] = {}
        set_aside = np.isin(np.arange(generator.rows), held_out)
        for done in range(generator.samples):
            seed = (generator.seed - generator.samples + 1 + done) % SEEDS
            fits[seed] = known.get(seed)
            if seed not in known:
                checkpoint(done / generator.samples)
                try:
                    found = analyse(replace(generator, seed=seed).table().holding_out(set_aside), spec)
                except Refusal as refused:
                    refusal = refused
                else:
                    fits[seed], encoding = np.array([found.estimates, *found.inference.limits]), found.design.encoding
        if encoding is None:
            raise refusal or ValueError("no samples")
        blank = np.full((3, len(encoding.terms)), nan)
        filled = {seed: blank if fit is None else fit for seed, fit in fits.items()}
        return cls(generator, spec, encoding, filled, held_out)

    def is_like(self, generator: Generator, spec: ModelSpec) -> bool:
        """Whether the truth and the model are the same, whichever samples are drawn."""
        return (
            spec == self.spec and replace(self.generator, seed=generator.seed, samples=generator.samples) == generator
        )

    @property
    def count(self) -> int:
        return len(self.fits)

    @cached_property
    def _stacked(self) -> Floats:
        return np.array(list(self.fits.values()))

    @property
    def estimates(self) -> Floats:
        return self._stacked[:, 0]

    @property
    def coefficients(self) -> Floats:
        """Of the samples that have a fit."""
        return np.nan_to_num(self.estimates[~np.isnan(self.estimates).all(axis=1)])

    @property
    def intervals(self) -> tuple[Floats, Floats]:
        return self._stacked[:, 1], self._stacked[:, 2]

    @cached_property
    def truth(self) -> Floats:
        """Each term's coefficient in the generator, which is 0 for a term that it lacks."""
        columns = [source.column for source in self.encoding.inputs]
        # With one feature at 2 and the others at 1, a term's logarithm is its power of that feature.
        powers = np.log2(self.encoding.matrix(list(1 + np.eye(len(columns))), len(columns))).round().astype(int)
        terms = ({column: power for column, power in zip(columns, row, strict=True) if power} for row in powers)
        return np.array([self.generator.coefficient_of(term) for term in terms])

    @property
    def missed(self) -> Flags:
        """For each sample and term, whether its interval leaves out the truth."""
        low, high = self.intervals
        return np.asarray((low > self.truth) | (high < self.truth))

    @property
    def judged(self) -> Ints:
        """For each term, the samples that have an interval."""
        return np.asarray(np.isfinite(self.intervals[0]).sum(axis=0))


Samples = Bootstrap | NewSamples


def spreads(estimates: Floats) -> Floats:
    """Each column's standard deviation without its NaNs. NaN for fewer than two values, or an infinite one."""
    columns = (values[~np.isnan(values)] for values in estimates.T)
    return np.array([each.std(ddof=1) if len(each) > 1 and np.isfinite(each).all() else nan for each in columns])


def _check(generator: Generator, spec: ModelSpec) -> None:
    factors = [factor for part in spec.parts for factor in factors_of(part)]
    if (
        not describes(generator, spec)
        or (spec.family, spec.log_target) != (generator.family, False)
        or any(each.log or each.spline or each.category or each.lag or each.clip for each in factors)
    ):
        message = _("To compare samples with the truth, predict y in its own family from powers and products of the x.")
        raise Refusal("no_truth", message)

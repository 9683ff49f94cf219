"""The choice between a search on the target and one on its logarithm, both on all the rows."""

from math import exp

import numpy as np

from engine.analysis.suggestion.stepwise import Stepwise, clipped_near
from engine.arrays import Floats

_SAME, _NEAR = 1.02**2, 1.2**2
"""Ratios of squared errors: one that does not matter, and the most that may be put down to chance."""
_BETTER_LIMITS = 0.95
_CLEAR = 2
"""Standard errors."""
_NORMAL_LIMIT, _MISSED = 1.96, 0.05


def logarithm_wins(plain: Stepwise, logged: Stepwise) -> bool:
    """If it does better in the target's units, or about as well with clearly better prediction intervals."""
    losses, scores = zip(*map(_losses_and_interval_scores, (plain, logged)), strict=True)
    ratio = losses[1].sum() / (losses[0].sum() + 1e-300) * exp((logged.model.charge - plain.model.charge) / plain.count)
    if ratio < 1:
        return True
    as_good = ratio < _SAME or (ratio < _NEAR and not _clearly_less(*losses))
    return bool(as_good and scores[1].sum() < _BETTER_LIMITS * scores[0].sum() and _clearly_less(scores[1], scores[0]))


def _losses_and_interval_scores(search: Stepwise) -> tuple[Floats, Floats]:
    """Of each row when it is left out. An interval's score is its width, plus a charge for how far it misses."""
    sample, eta = search.sample, clipped_near(search.model.left_out, search.model.eta)
    ends = eta + np.outer([-_NORMAL_LIMIT, _NORMAL_LIMIT], np.sqrt(search.model.loss / sample.weights))
    low, high = np.exp(ends.clip(max=300)) if search.log_target else ends
    scores = high - low + 2 / _MISSED * np.abs(sample.observed - sample.observed.clip(low, high))
    return sample.weights * sample.losses(eta, search.log_target, slice(None)), scores


def _clearly_less(losses: Floats, rival: Floats) -> bool:
    gains = (rival - losses) / (np.abs(rival - losses).max() + 1e-300)
    return bool(gains.sum() > _CLEAR * np.linalg.norm(gains - gains.mean()))

"""The values to expect of some features given the others, by linear regression among the features. No row is read."""

from collections.abc import Callable, Collection

import numpy as np

from engine.arrays import Floats
from engine.model.inference import Inference
from engine.model.prediction.forecasts import Forecasts, forecast_at
from engine.model.prediction.solving import Solutions

_ROUNDS = 4
_REACH = np.geomspace(1, 1000, 30)[1:]
_PLACES = np.concatenate([-_REACH[::-1], np.linspace(-1, 1, 81), _REACH])
"""Where answers are looked for. The fitted range runs from −1 to 1."""


class Following:
    """Features are named by their index among the model's inputs. A logarithm is regressed as such."""

    def __init__(self, inference: Inference) -> None:
        self._inference, fit, encoding = inference, inference.fit, inference.design.encoding
        self._encoding, self._moments = encoding, fit.moments
        self._spreads = np.where(fit.moments.spreads > 0, fit.moments.spreads, np.inf)
        root = fit.factorisation.factor[fit.intercept :] / self._spreads / np.sqrt(fit.moments.weight)
        centres = fit.moments.means / self._spreads * (not fit.intercept)
        self._correlations = root.T @ root - np.outer(centres, centres)
        self._tied = [each for term, others in fit.factorisation.dependencies.items() for each in (term, *others)]
        self._level_terms = [
            (place, term.factors[0])
            for place, term in enumerate(encoding.terms)
            if len(term.factors) == 1 and encoding.inputs[term.factors[0].input].levels
        ]

    def fill_in(self, points: Floats, given: Collection[int]) -> None:
        """`points` has a row for each input. Categories always count as given.

        A value that would leave its fitted range stops at the end. A total or a part is then given too, so that the
        parts still add up.
        """
        plain, bases = self._encoding.plain_terms, self._encoding.inputs
        terms = np.array([*plain.values(), *(place for place, _factor in self._level_terms)], int)
        rows = [bases[index].scaled(points[index]) for index in plain]
        rows += [points[factor.input] == factor.part for _place, factor in self._level_terms]
        values = np.array(rows, float).reshape(len(terms), points.shape[1])
        free = np.array([index not in given for index in plain] + [False] * len(self._level_terms), bool)
        low, high = (ends[terms, None] for ends in self._inference.design.extremes)
        means, spreads = self._moments.means[terms, None], self._moments.spreads[terms, None]
        pending = [(np.arange(points.shape[1]), free, _ROUNDS)] if free.any() else []
        while pending:
            these, unknown, rounds = pending.pop()
            known = terms[~unknown]
            scores = (values[np.ix_(~unknown, these)] - means[~unknown]) / self._spreads[known, None]
            weights = np.linalg.lstsq(self._correlations[np.ix_(known, known)], np.nan_to_num(scores), rcond=1e-10)[0]
            expected = means[unknown] + spreads[unknown] * (self._correlations[np.ix_(terms[unknown], known)] @ weights)
            values[np.ix_(unknown, these)] = within = expected.clip(low[unknown], high[unknown])
            groups: dict[bytes, list[int]] = {}
            loose = (within == expected) | ~np.isin(terms[unknown], self._tied)[:, None]
            for place, inside in enumerate(loose.T if rounds else ()):
                if inside.any() and not inside.all():
                    groups.setdefault(inside.tobytes(), []).append(place)
            for key, places in groups.items():
                remaining = unknown.copy()
                remaining[unknown] = np.frombuffer(key, bool)
                pending.append((these[places], remaining, rounds - 1))
        for place, index in enumerate(plain):
            if free[place]:
                points[index] = bases[index].unscaled(values[place])


def solve_along(inference: Inference, unknown: int, target: float, points_at: Callable[[Floats], Floats]) -> Solutions:
    """As `solve_at` for one row, where `points_at` gives all the inputs at values of the unknown.

    The forecast is then no polynomial, so its crossings and its band's are bracketed on a grid and narrowed down.
    Far out, the others have stopped following, so an answer beyond the fitted range counts only if none is within it.
    """
    design, basis = inference.design, inference.design.encoding.inputs[unknown]
    low, high = (float(ends[design.encoding.plain_terms[unknown]]) for ends in design.extremes)

    def unscaled(places: Floats) -> Floats:
        return basis.unscaled((low + high) / 2 + (high - low) / 2 * places)

    def forecasts(places: Floats) -> Forecasts:
        return forecast_at(inference, list(points_at(unscaled(places))))

    def crossings(side: int, places: Floats, rounds: int = 4) -> list[float]:
        found = forecasts(places)
        band = (found.mean_high, found.mean_low) if inference.spec.family == "logistic" else (found.high, found.low)
        misses = (found.values, *band)[side] - target
        before, after = misses[:-1], misses[1:]
        starts = np.flatnonzero(((before < 0) != (after < 0)) & np.isfinite(before + after))
        if not rounds:
            return [places[k] + (places[k + 1] - places[k]) * before[k] / (before[k] - after[k]) for k in starts]
        return [x for k in starts for x in crossings(side, np.linspace(places[k], places[k + 1], 17), rounds - 1)[:1]]

    with np.errstate(all="ignore"):
        roots, ends = crossings(0, _PLACES), crossings(-1, _PLACES) + crossings(1, _PLACES)
        roots = [root for root in roots if abs(root) <= 1] or sorted(roots, key=abs)[:1]
        answers = np.full((max(len(roots), 1), 3), np.nan)
        for answer, root in zip(answers, roots, strict=False):
            below, above = [end for end in ends if end <= root], [end for end in ends if end >= root]
            answer[:] = (root, max(below), min(above)) if below and above else (root, np.nan, np.nan)
        chosen = answers[0] if len(roots) == 1 else np.full(3, np.nan)
        value, least, most = unscaled(chosen)[:, None]
        inside, extrapolated = np.abs(answers[None, :, 0]) <= 1, forecasts(chosen[:1]).extrapolated
        return Solutions(value, least, most, unscaled(answers)[None], inside, extrapolated)

"""The values to expect of some features given the others, by linear regression among the features. No row is read."""

from collections.abc import Collection

import numpy as np

from engine.arrays import Floats
from engine.model.inference import Inference

_ROUNDS = 4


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

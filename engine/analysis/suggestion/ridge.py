"""Ridge regression on one search's rows, at many strengths at once."""

from collections.abc import Iterable

import numpy as np

from engine.analysis.suggestion.forms import Part
from engine.analysis.suggestion.pool import Pool
from engine.analysis.suggestion.stepwise import Stepwise
from engine.arrays import Floats
from engine.progress import checkpoint

STRENGTHS = np.geomspace(10, 1e-6, 22)
_MOST_FREEDOM = 0.8
"""The share of the rows' degrees of freedom that a fit may use. The rest tell how far forecasts will be off."""


class Ridge:
    """Under a link it is one Newton step from the search's model."""

    def __init__(self, search: Stepwise, pool: Pool, parts: Iterable[Part]) -> None:
        checkpoint()
        terms = pool.terms_of(pool.place[part] for part in parts)[1:]
        gram, moments, _squares = search.system(pool)
        self._search, self._weight = search, gram[0, 0]
        means = gram[0, terms] / self._weight
        values, self._vectors = np.linalg.eigh(gram[terms[:, None], terms] - self._weight * np.outer(means, means))
        self._centred = pool.matrix[terms]
        self._centred -= means[:, None]
        self._inverses = 1 / (values.clip(0) + STRENGTHS[:, None] * search.weights.sum())
        slopes = (moments[terms] - means * moments[0]) @ self._vectors * self._inverses @ self._vectors.T
        self.etas = search.eta_of(slopes, self._centred) + moments[0] / self._weight
        """A row for each of `STRENGTHS`."""
        self.too_weak = self._inverses @ values + 1 > _MOST_FREEDOM * search.count

    @property
    def left_out(self) -> Floats:
        """Like `etas`, with each from the fit without its row."""
        weights, residuals = self._search.working(eta := self._search.model.eta)
        leverages = weights * (1 / self._weight + self._inverses @ (self._vectors.T @ self._centred) ** 2)
        return np.asarray(eta + residuals - (eta + residuals - self.etas) / np.maximum(1 - leverages, 1e-9))

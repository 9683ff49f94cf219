"""The fitted rows with their terms scaled, for a cost that has to pass over them at every step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.design import BLOCK_ROWS, Block, Design
from engine.model.fit import Fit
from engine.progress import checkpoint

_MOST_KEPT_CELLS = 25_000_000
"""A larger table is scaled again at each pass, which is slower but needs no memory."""


class Rows:
    """Some rows, each a column of `cells`: its scaled terms, offset, target, and weight over the mean weight."""

    __slots__ = ("cells", "offset", "target", "terms", "weights")

    def __init__(self, cells: Floats) -> None:
        self.cells, self.terms = cells, cells[:-3]
        self.offset, self.target, self.weights = cells[-3], cells[-2], cells[-1]

    def __len__(self) -> int:
        return len(self.target)

    def eta(self, thetas: Floats) -> Floats:
        eta: Floats = thetas.dot(self.terms) + self.offset
        return eta


@dataclass(frozen=True, eq=False)
class ScaledRows:
    design: Design
    exact: Fit
    centres: Floats
    scales: Floats

    def blocks(self) -> Iterator[Rows]:
        if not self._is_kept:
            yield from map(self._scaled, self.design.blocks())
            return
        for rows in self._kept:
            checkpoint()
            yield rows

    def take(self, places: Ints) -> Rows:
        """By their places among the fitted rows."""
        if self.exact.count <= BLOCK_ROWS:
            return Rows(self._kept[0].cells.take(places, axis=1))
        if self._is_kept:
            return Rows(self._store[places // BLOCK_ROWS, :, places % BLOCK_ROWS].T)
        return self._scaled(self.design.block(self.design.rows[places]))

    @cached_property
    def _is_kept(self) -> bool:
        return self.exact.count * len(self.scales) <= _MOST_KEPT_CELLS

    @cached_property
    def _store(self) -> Floats:
        """Block by block, so that each lies together in memory."""
        count = self.exact.count
        store = np.zeros((-(-count // BLOCK_ROWS), len(self.scales) + 3, min(count, BLOCK_ROWS)))
        for cells, block in zip(store, self.design.blocks(), strict=True):
            cells[:, : len(block)] = self._scaled(block).cells
        return store

    @cached_property
    def _kept(self) -> list[Rows]:
        return [Rows(cells[:, : self.exact.count - index * BLOCK_ROWS]) for index, cells in enumerate(self._store)]

    def _scaled(self, block: Block) -> Rows:
        rows, moments = Rows(np.empty((len(self.scales) + 3, len(block)))), self.exact.moments
        np.subtract(self.design.matrix(block)[self.exact.free], self.centres[:, None], out=rows.terms)
        rows.terms /= self.scales[:, None]
        rows.offset[:], rows.target[:] = self.design.encoding.offset(block.inputs), block.target
        rows.weights[:] = 1 if block.weights is None else block.weights * moments.count / moments.weight
        return rows

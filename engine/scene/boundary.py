"""The decision boundary of a yes/no model: where its probability crosses the threshold."""

from __future__ import annotations

import numpy as np

from engine.arrays import Floats, Ints
from engine.scene.picture import Picture
from engine.scene.surface import FAR


class Boundary:
    """It is traced in η, which is a plane wherever the terms are straight, so there the mesh costs no accuracy."""

    def __init__(self, picture: Picture, coefficients: Floats, threshold: float) -> None:
        self._mesh, self._flat = picture.mesh, picture.flat
        self.heights = picture.axes[-1].to_box(np.array([0, threshold, 1]))
        """In the box: of no, the threshold and yes."""
        cut = picture.analysis.fit.family.link(np.array(threshold)).clip(-50, 50)
        self._margins = np.nan_to_num(picture.predictor(coefficients) - cut).clip(-FAR, FAR)
        self._cells = self._mesh.outline.reshape(-1, 2) if self._flat else self._mesh.triangles.reshape(-1, 3)
        self._yes = self._margins[self._cells] >= 0
        crossed = self._yes.any(axis=1) & ~self._yes.all(axis=1)
        cells, yes = self._cells[crossed], self._yes[crossed]
        # A crossed cell is turned so that its first corner is alone on its side.
        alone = (yes == (yes.sum(axis=1, keepdims=True) == 1)).argmax(axis=1)
        size = cells.shape[1]
        self._crossed = np.take_along_axis(cells, (alone[:, None] + np.arange(size)) % size, axis=1)
        self._cuts = self._crossings(self._crossed[:, :1], self._crossed[:, 1:])

    def at(self, height: float) -> Floats:
        """Over one feature, its places. Over two, both ends of each of its segments."""
        return _lifted(self._cuts, height)

    def side(self, yes: bool) -> Floats:
        """Triangles that cover where the model says this: on the floor or, over one feature, at full height."""
        if not self._margins.any():  # As at the start of descent, it says neither.
            return np.empty((0, 3))
        xy = self._mesh.xy
        whole, corners = xy[self._cells[(self._yes == yes).all(axis=1)]], xy[self._crossed]
        alone = (self._margins[self._crossed[:, 0]] >= 0) == yes
        tips = np.concatenate([corners[:, :1], self._cuts], axis=1)[alone]
        rest = np.concatenate([corners[:, 1:], self._cuts], axis=1)[~alone]
        if not self._flat:
            return _lifted(np.concatenate([whole, tips, rest[:, :3], rest[:, 1:]]), -1)
        spans = np.concatenate([whole, tips, rest])
        return _lifted(spans[:, [0, 1, 0, 1, 0, 1]], np.tile([-1, -1, 1, -1, 1, 1], len(spans)))

    def _crossings(self, first: Ints, second: Ints) -> Floats:
        xy, share = self._mesh.xy, self._margins[first] / (self._margins[first] - self._margins[second])
        return np.asarray(xy[first] + share[..., None] * (xy[second] - xy[first]))


def _lifted(xy: Floats, heights: Floats | float) -> Floats:
    places = np.empty((xy.size // 2, 3))
    places[:, :2], places[:, 2] = xy.reshape(-1, 2), heights
    return places

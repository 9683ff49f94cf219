"""The cost over one or two coefficients, and the paths of descents across it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.descent.generalised import GeneralisedObjective
from engine.descent.history import RunHistory
from engine.descent.objective import Objective
from engine.descent.sampled_slice import SampledSlice

BANDS = 13
_FAR = 1e300
_FRAMED_GAP = 9
"""Steps whose gap is more than this many times the first one are diverging, and are left out of the frame."""
_STRIDES = np.geomspace(120, 1e6, 360).astype(np.int64)
_SAMPLED = np.unique(np.concatenate([np.arange(120), _STRIDES, _STRIDES + 1]))
"""Neighbours are kept in pairs, so that a zigzag keeps its width. The choice is fixed, so that nothing flickers."""


@dataclass(frozen=True, eq=False)
class Path:
    numbers: Ints
    thetas: Floats
    gaps: Floats

    @property
    def framed(self) -> Floats:
        """The θs that a view should hold."""
        return np.asarray(self.thetas[self.gaps <= _FRAMED_GAP * self.gaps[0]])


def path_of(history: RunHistory, objective: Objective, until: int | None = None) -> Path:
    """Some hundreds of the steps up to `until`, with those before any branching, in this objective's θ."""
    history = history if until is None else history.owner(until)
    kept, own = history.trace.steps, history.run.objective
    count = len(kept) if until is None else max(1, int(np.searchsorted(kept.numbers, until - history.offset, "right")))
    picks = np.union1d(_SAMPLED[count > _SAMPLED], np.arange(max(0, count - 12), count))
    thetas = kept.thetas[picks]
    if own is not objective:
        with np.errstate(over="ignore", invalid="ignore"):
            thetas = objective.theta(own.coefficients(thetas))
    parts = kept.numbers[picks] + history.offset, np.nan_to_num(thetas).clip(-_FAR, _FAR), kept.gaps[picks]
    if history.parent is None:
        return Path(*parts)
    before = path_of(history.parent, objective, history.offset)
    olds = before.numbers, before.thetas, before.gaps
    return Path(*(np.concatenate([old[:-1], new]) for old, new in zip(olds, parts, strict=True)))


def by_weight(objective: Objective) -> list[int]:
    """The entries of θ, from the term that moves the predictions most to the intercept. No scaling changes this."""
    exact = objective.exact
    weights = np.abs(exact.coefficients * exact.deviations)[exact.free]
    weights[: int(exact.intercept)] = -1
    return [int(index) for index in np.argsort(-weights, kind="stable")]


@dataclass(frozen=True)
class Frame:
    """The part of the plane that is in view. Its box runs from −1 to 1 each way."""

    centre: tuple[float, float]
    half: tuple[float, float]

    def ends(self, axis: int) -> tuple[float, float]:
        return self.centre[axis] - self.half[axis], self.centre[axis] + self.half[axis]

    def to_box(self, points: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(((points - self.centre) / self.half).clip(-_FAR, _FAR))

    def from_box(self, places: Floats) -> Floats:
        return np.asarray(places * self.half + self.centre)


@dataclass(frozen=True, eq=False)
class Landscape:
    """The slice along the entries `shown` of θ. The others are as in `held` or, without it, at the optimum."""

    objective: Objective
    shown: tuple[int, ...]
    held: Floats | None = None

    @cached_property
    def optimum(self) -> Floats:
        return self.objective.optimum[list(self.shown)]

    def theta_at(self, point: Floats) -> Floats:
        theta = (self.objective.optimum if self.held is None else self.held).copy()
        theta[list(self.shown)] = point
        return theta

    @cached_property
    def _root(self) -> Floats:
        """A square root of this slice's Hessian."""
        objective, shown = self.objective, list(self.shown)
        ridge = np.zeros(len(shown)) if objective.ridge is None else objective.ridge[shown]
        return np.vstack([objective.root[:, shown], np.diag(np.sqrt(ridge))])

    @cached_property
    def condition(self) -> float:
        """Of this slice alone. From the root: the Hessian would lose the small curvature."""
        singular = np.linalg.svd(self._root, compute_uv=False)
        return float(singular[0] / singular[-1]) ** 2 if singular[-1] > 1e-150 * singular[0] else inf

    @cached_property
    def _sampled(self) -> SampledSlice | None:
        if isinstance(self.objective, GeneralisedObjective):
            return SampledSlice(self.objective, self.theta_at(self.optimum), self.shown)
        return None

    @property
    def sample_size(self) -> int | None:
        """The number of rows that the slice is estimated from; None if it is that of all the rows."""
        size = len(self.objective.sample) if isinstance(self.objective, GeneralisedObjective) else None
        return None if size == self.objective.exact.count else size

    def heights(self, gaps: Floats) -> Floats:
        """What contours and the bowl are drawn by. Poisson's walls rise exponentially, and would hide the floor."""
        return gaps if self.objective.is_bounded else np.log1p(gaps / self.objective.mean_variance)

    def gaps(self, *axes: Floats) -> Floats:
        """J − J* where the shown coefficients have these values, which broadcast against each other."""
        with np.errstate(over="ignore", invalid="ignore"):
            total = self.objective.expanded_slice(self.theta_at(self.optimum), self.shown, axes)
            if self._sampled:
                total = total + self._sampled.departures(axes)
        return np.asarray(np.fmin(total, _FAR).clip(0))

    def grid(self, frame: Frame, columns: int, rows: int) -> Floats:
        """The heights from the frame's top left corner to its bottom right."""
        across, up = np.linspace(*frame.ends(0), columns), np.linspace(*frame.ends(1), rows)[::-1, None]
        return self.heights(self.gaps(across, up))

    def bounds(self, paths: Sequence[Path], old: Floats | None = None) -> Floats:
        """The lowest and highest offsets from the optimum to keep in view; `old` itself while it holds the paths."""
        objective, shown = self.objective, list(self.shown)
        points = np.vstack([np.zeros(len(shown)), *(path.framed[:, shown] for path in paths)]) - self.optimum
        low, high = points.min(axis=0, initial=0), points.max(axis=0, initial=0)
        if old is not None and (low >= old[0]).all() and (high <= old[1]).all():
            return old
        least = 0.01 * objective.eta_spread * sqrt(objective.mean_variance) / sqrt((self._root**2).sum(axis=0).max())
        margin = max((0.07 if old is None else 0.2) * float((high - low).max()), least)
        # There is room beyond the optimum too, to show the far side of the bowl.
        return np.array([np.minimum(low, -0.45 * high) - margin, np.maximum(high, -0.45 * low) + margin])

    def frame(self, bounds: Floats, aspect: float) -> Frame:
        """Equal units both ways, in a view `aspect` times as wide as high. Over one coefficient, the gap is up."""
        centre, half = self.optimum + bounds.mean(axis=0), (bounds[1] - bounds[0]) / 2
        if len(self.shown) == 1:
            top = float(self.gaps(self.optimum + bounds[:, 0]).max()) or 1.0
            return Frame((centre[0], 0.47 * top), (half[0], 0.53 * top))
        height = max(half[0] / aspect, half[1])
        return Frame((centre[0], centre[1]), (height * aspect, height))

    def points(self, thetas: Floats) -> Floats:
        """Where these θs stand in a frame."""
        points = thetas[:, list(self.shown)]
        return points if len(self.shown) == 2 else np.column_stack([points, self.gaps(points[:, 0])])


def contours(gaps: Floats) -> tuple[Floats, Floats]:
    """For each cell of a grid: its band, from 0 at the lowest, and how many cells away the nearest contour is.

    Contours are evenly spaced in the cube root, so that they show both the walls and the floor of a valley.
    """
    low, high = gaps.min(), gaps.max()
    if high - low <= 1e-11 * high:
        return np.zeros(gaps.shape), np.full(gaps.shape, inf)
    levels = np.cbrt(((gaps - low) / (high - low)).astype(np.float32)) * np.float32(BANDS - 0.01)
    down, across = np.gradient(levels)
    distances = np.abs(levels - np.rint(levels).clip(1, BANDS - 1)) / np.sqrt(down**2 + across**2 + np.float32(1e-12))
    return np.floor(levels), distances


def segments(places: Floats) -> Floats:
    """What lies in the box of the line through these places, as pairs of ends. Very close points are merged."""
    cells = np.rint(places * 250)
    places = places[np.append(True, (cells[1:] != cells[:-1]).any(axis=1))]
    starts, moves = places[:-1], np.diff(places, axis=0)
    with np.errstate(all="ignore"):
        crossings = (np.array([-1.0, 1.0])[:, None, None] - starts) / moves
        enter, leave = crossings.min(axis=0).max(axis=1).clip(0), np.minimum(crossings.max(axis=0).min(axis=1), 1)
        seen = (enter < leave) & (np.abs(starts).max(axis=1) < 1e12)
    ends = starts[seen, None] + np.column_stack([enter, leave])[seen, :, None] * moves[seen, None]
    return np.asarray(ends.reshape(-1, 2).clip(-1, 1))


class CostSurface:
    """A landscape over a square around its optimum, in a box that runs from −1 to 1 all three ways."""

    def __init__(self, landscape: Landscape, bounds: Floats) -> None:
        cells = 36
        half = float(np.abs(bounds).max())
        self.landscape, self.frame = landscape, Frame((landscape.optimum[0], landscape.optimum[1]), (half, half))
        gaps = landscape.grid(self.frame, 3, 3)
        self.low = float(landscape.grid(self.frame, 41, 41).min())
        # The surface is clipped at one height, so that its rim is a contour, above everything within the bounds.
        corners = landscape.optimum + 0.95 * bounds
        corner = landscape.heights(landscape.gaps(corners[:, 0], corners[:, 1:])).max()
        self.high = max(float(max(gaps[1].max(), gaps[:, 1].max(), corner)), self.low * (1 + 1e-9), 1e-290)
        ticks = np.linspace(-1, 1, cells + 1)
        nodes = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
        first = np.arange(len(nodes)).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
        self.triangles = self.lifted(nodes)[(first + np.array([0, 1, cells + 1, 1, cells + 2, cells + 1])).ravel()]

    def lifted(self, places: Floats) -> Floats:
        """The surface above these places in the floor."""
        gaps = self.landscape.heights(self.landscape.gaps(*self.frame.from_box(places).T))
        return np.column_stack([places, (gaps - self.low) / (self.high - self.low) * 2 - 1])

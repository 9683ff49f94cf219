"""From the box to the screen. Drawing, labelling and picking all use this one projection."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import atan2, cos, degrees, radians, sin

import numpy as np

from engine.arrays import Floats

HOME = (35.0, -75.0)
"""Elevation and azimuth in degrees, as matplotlib counts them."""
DEGREES_PER_PIXEL = 0.4
"""Of a drag that orbits."""
CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_SHAPE = np.array([1.3, 1.0, 0.85])
_DISTANCE = 15.0
_DEPTH = 7.0
"""How far before and behind the box's centre things are drawn."""
_MOST_STRETCH = 1.45


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int]
    margins: tuple[float, float, float, float]
    """The pixels kept for labels at the left, top, right and bottom."""
    elevation: float = HOME[0]
    azimuth: float = HOME[1]
    zoom: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)
    flat: bool = False
    """Look squarely at x and z, as a 2D plot."""
    orthographic: bool = False

    @cached_property
    def eye(self) -> Floats:
        """Where the viewer is, in the box's coordinates."""
        towards = np.array([0.0, -1, 0]) if self.flat else _frame(self.elevation, self.azimuth)[2]
        eye: Floats = towards * (1e6 if self.orthographic else _DISTANCE) / _SHAPE
        return eye

    @cached_property
    def matrix(self) -> Floats:
        """From the box to OpenGL's clip coordinates, such that the box fills the room between the margins."""
        size, (left, top, right, bottom) = np.array(self.size, float), self.margins
        room = np.maximum(size - (left + right, top + bottom), 20)
        middle = np.array([left - right, bottom - top]) / 2
        if self.flat:
            view, scale = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0], [0, 0, 0, 1]]), room / 2
        else:
            view = (_parallel if self.orthographic else _perspective)(self.elevation, self.azimuth)
            low, high = _extent(view)
            at_home = room / np.ptp(_extent(_perspective(*HOME)), axis=0)
            here = room / (high - low)
            stretch = np.array([np.clip(min(at_home[0] / at_home[1], here[0] / here[1]), 0.8, _MOST_STRETCH), 1])
            scale = stretch * np.min(here / stretch) * self.zoom
            middle += np.array([self.shift[0], -self.shift[1]]) - scale * (low + high) / 2
        fit = np.diag([*(2 * scale / size), 1, 1])
        fit[:2, 3] = 2 * middle / size
        matrix: Floats = fit @ view
        return matrix

    def project(self, places: Floats) -> Floats:
        """Widget coordinates for each row of `places`."""
        pixels: Floats = (_divided(self.matrix, places) * (1, -1) + 1) / 2 * self.size
        return pixels

    def distances(self, places: Floats) -> Floats:
        """Greater for places that are farther from the viewer."""
        return np.asarray(places @ self.matrix[2, :3])

    def height_at(self, xy: Floats, y: float) -> float:
        """The height above this place of the floor that is drawn at the widget's `y`."""
        plane = self.matrix[1] - (1 - 2 * np.clip(y / self.size[1], -0.25, 1.25)) * self.matrix[3]
        return float(-(plane[:2] @ xy[:2] + plane[3]) / plane[2])

    def moved_to(self, place: Floats, spot: Floats, directions: tuple[int, ...]) -> Floats:
        """The place moved along these directions of the box until it is drawn as near to the spot as it can be."""
        planes, moved = self._sight_planes(spot), place.copy()
        # A direction that is seen almost end on is left alone: a pixel would move the place very far along it.
        moved[list(directions)] -= np.linalg.lstsq(planes[:, directions], planes @ np.append(place, 1), 0.1)[0]
        return moved

    def inside_at(self, spot: Floats) -> Floats | None:
        """The place halfway through the box that is drawn at the spot. None beside the box."""
        planes = self._sight_planes(spot)
        start, along = np.linalg.lstsq(planes[:, :3], -planes[:, 3])[0], np.cross(*planes[:, :3])
        along = along / np.linalg.norm(along)
        ends = (np.array([[-1], [1]]) - start) / np.where(np.abs(along) < 1e-9, 1e-9, along)
        enters, leaves = ends.min(axis=0).max(), ends.max(axis=0).min()
        return start + along * (enters + leaves) / 2 if enters <= leaves else None

    def _sight_planes(self, spot: Floats) -> Floats:
        """Two planes, scaled to pixels, that meet in the line of sight through a spot of the widget."""
        clip = (2 * spot / self.size - 1) * (1, -1)
        return np.asarray((self.matrix[:2] - clip[:, None] * self.matrix[3]) * np.array(self.size)[:, None])

    @property
    def shows_height(self) -> bool:
        return self.flat or abs(self.elevation) <= 70

    @cached_property
    def sideways(self) -> Floats:
        """The level step to the right that looks as long as a step of 1 upwards."""
        right = np.array([1.0, 0, 0]) if self.flat else _frame(self.elevation, self.azimuth)[0] / _SHAPE
        middle, beside, above = self.project(np.array([0 * right, right, (0, 0, 1)]) / 100)
        return np.asarray(right * np.linalg.norm(above - middle) / np.linalg.norm(beside - middle))

    def sees_outside(self, axis: int, side: float) -> bool:
        """Whether this face of the box is between the viewer and the data."""
        return bool(self.eye[axis] * side > 1)


def edge_on_azimuth(slopes: Floats, near: float) -> float:
    """The azimuth from which a plane of these slopes is a line: of the two, the one nearer to `near`."""
    x, y = slopes / _SHAPE[:2]
    return near + (degrees(atan2(-x, y)) - near + 90) % 180 - 90 if x or y else near


def _frame(elevation: float, azimuth: float) -> Floats:
    """Unit vectors to the right, up, and towards the viewer."""
    e, a = radians(elevation), radians(azimuth)
    right = -sin(a), cos(a), 0
    return np.array([right, (-sin(e) * cos(a), -sin(e) * sin(a), cos(e)), (cos(e) * cos(a), cos(e) * sin(a), sin(e))])


def _perspective(elevation: float, azimuth: float) -> Floats:
    """w is 1 at the box's centre, and grows with distance."""
    right, up, towards = _frame(elevation, azimuth) * _SHAPE
    near, far = _DISTANCE - _DEPTH, _DISTANCE + _DEPTH
    w = np.append(-towards / _DISTANCE, 1)
    depth = ((far + near) * w - (0, 0, 0, 2 * far * near / _DISTANCE)) / (far - near)
    return np.array([np.append(right, 0), np.append(up, 0), depth, w])


def _parallel(elevation: float, azimuth: float) -> Floats:
    view = np.eye(4)
    view[:3, :3] = _frame(elevation, azimuth) * _SHAPE / [[1], [1], [-_DEPTH]]
    return view


def _divided(matrix: Floats, places: Floats) -> Floats:
    clip = places @ matrix[:, :3].T + matrix[:, 3]
    return clip[:, :2] / clip[:, 3:]


def _extent(view: Floats) -> Floats:
    corners = _divided(view, CORNERS)
    return np.array([corners.min(axis=0), corners.max(axis=0)])

"""The user's choices of what the scene draws and from where, as plain values that a project can keep."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.scene.camera import HOME
from engine.scene.picture import WHOLE, Window
from engine.scene.shading import ColourBy

_ZOOMS = (0.5, 12.0)
_MOST_MAGNIFIED = 200.0


@dataclass(frozen=True)
class SceneSettings:
    drops: Literal["floor", "plane", "squares", "none"] = "floor"
    colour_by: ColourBy = "none"
    confidence: bool = False
    prediction: bool = False
    handles: bool = True

    def without_answer(self) -> SceneSettings:
        """Less whatever is drawn from the exact fit."""
        colour_by = "none" if self.colour_by in ("residual", "influence") else self.colour_by
        return replace(self, colour_by=colour_by, confidence=False, prediction=False)


@dataclass(frozen=True)
class CameraPose:
    elevation: float = HOME[0]
    azimuth: float = HOME[1]
    zoom: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)
    orthographic: bool = False
    window: Window = WHOLE
    """A flat plot's zoom and centre. It ignores the other fields."""

    def bounded(self) -> CameraPose:
        """Clamped to what can be drawn, and in plain floats."""
        lows, highs = (-90, _ZOOMS[0], 1), (90, _ZOOMS[1], _MOST_MAGNIFIED)
        elevation, zoom, magnified = np.clip((self.elevation, self.zoom, self.window[0]), lows, highs).tolist()
        x, z = np.clip(self.window[1:], 1 / magnified - 1, 1 - 1 / magnified).tolist()
        across, down = np.clip(self.shift, -20_000, 20_000).tolist()
        azimuth = float(self.azimuth + 180) % 360 - 180
        return CameraPose(elevation, azimuth, zoom, (across, down), self.orthographic, (magnified, x, z))

    def zoomed(self, factor: float, spot: tuple[float, float]) -> CameraPose:
        """Zoomed about a spot, given in pixels from the middle. Zooming out brings the box back to the middle."""
        zoom, shift = replace(self, zoom=self.zoom * factor).bounded().zoom, np.array(self.shift)
        if zoom <= 1:
            shift *= 0
        elif factor < 1:
            shift *= (zoom - 1) / (self.zoom - 1)
        else:
            shift = spot + (shift - spot) * (zoom / self.zoom)
        return replace(self, zoom=zoom, shift=(shift[0], shift[1]))

    def magnified(self, factor: float, spot: tuple[float, float]) -> CameraPose:
        """A flat plot's zoom about a spot, given in box coordinates."""
        old, x, z = self.window
        new = min(max(old * factor, 1), _MOST_MAGNIFIED)
        return replace(self, window=(new, x + spot[0] * (1 / old - 1 / new), z + spot[1] * (1 / old - 1 / new)))

    def towards(self, goal: CameraPose, share: float) -> CameraPose:
        """Interpolated towards `goal`, turning the shorter way round."""
        azimuth = goal.azimuth + (self.azimuth - goal.azimuth + 180) % 360 - 180
        start = np.array([self.elevation, azimuth, self.zoom, *self.shift])
        elevation, azimuth, zoom, across, down = start + share * (
            np.array([goal.elevation, goal.azimuth, goal.zoom, *goal.shift]) - start
        )
        return replace(goal, elevation=elevation, azimuth=azimuth, zoom=zoom, shift=(across, down))


FROM_THE_TOP = CameraPose(90, -90, orthographic=True)

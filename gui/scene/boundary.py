"""The layers of a yes/no model's decision boundary."""

from __future__ import annotations

import numpy as np
from PySide6.QtGui import QColor

from engine.arrays import Floats
from engine.scene.boundary import Boundary
from engine.scene.picture import Picture
from gui.scene.gl.items import Item, Lines, Triangles
from gui.theme import Colours, faint


class BoundaryLayers:
    """An upright wall that cuts the surface at the threshold, and on each side the colour of what is predicted."""

    def __init__(self) -> None:
        self.sides, self.wall = (Triangles(), Triangles()), Triangles()
        self.line, self.edges = Lines(2.0), Lines(1.0)
        self.exact = Lines(1.4, dashes=14.0)
        self.line.on_top = True
        self.behind: list[Item] = []
        self.in_front: list[Item] = []

    def show_exact(self, picture: Picture, threshold: float, theme: Colours, hidden: bool) -> None:
        """Where the wall will come to stand. In a flat plot the exact curve shows that."""
        self.exact.colour = faint(theme.exact, 0.85)
        drawn = picture.yes_or_no and not (picture.flat or hidden)
        places = Boundary(picture, picture.analysis.fit.coefficients, threshold).at(-1) if drawn else np.empty((0, 3))
        self.exact.set_places(places)

    def show(self, picture: Picture, coefficients: Floats, threshold: float, theme: Colours) -> None:
        self.behind, self.in_front = [], []
        if not picture.yes_or_no:
            return
        boundary = Boundary(picture, coefficients, threshold)
        self.line.colour, self.edges.colour = QColor(theme.text), faint(theme.text, 0.45)
        self.wall.colour = faint(theme.text, 0.06)
        floor, level, top = (boundary.at(height) for height in (-1, *boundary.heights[1:]))
        if picture.flat:
            self.line.width = 1.4
            self.line.set_places(np.stack([floor, boundary.at(1)], axis=1).reshape(-1, 3))
            self.edges.set_places(np.array([[x, 0, boundary.heights[1]] for x in (-1, 1)]))
            self.in_front = [self.edges, self.line]
        else:
            self.line.width = 2.0
            self.line.set_places(level)
            self.edges.set_places(np.concatenate([floor, top]))
            corners = np.concatenate([floor.reshape(-1, 2, 3), top.reshape(-1, 2, 3)], axis=1)
            self.wall.set_places(corners[:, [0, 1, 2, 1, 2, 3]].reshape(-1, 3))
            self.in_front = [self.wall, self.edges, self.line]
        for says_yes, (side, colour) in enumerate(zip(self.sides, theme.outcomes, strict=True)):
            side.colour = faint(colour, 0.07 if picture.flat else 0.13)
            side.set_places(boundary.side(bool(says_yes)))
        self.behind = [*self.sides, self.exact]

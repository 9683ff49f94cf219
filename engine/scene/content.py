"""What one frame of the scene shows."""

from __future__ import annotations

from dataclasses import dataclass

from engine.analysis.sampling.samples import Samples
from engine.arrays import Floats
from engine.model.assessment.ranking import THRESHOLD
from engine.model.sampling.generator import Generator
from engine.scene.picture import Picture
from engine.scene.points import RowPoints
from engine.scene.settings import SceneSettings


@dataclass(frozen=True, eq=False)
class SceneContent:
    """Everything that a frame shows: the picture, the models, the selection and any dragged point."""

    picture: Picture
    settings: SceneSettings
    models: Floats | None = None
    """The coefficients of each descent."""
    focus: int = 0
    racers: tuple[tuple[str, int], ...] = ()
    """The name of each, and the place of its colour in the series."""
    selected: RowPoints | None = None
    dragged: tuple[int, float] | None = None
    """The row that is being dragged, and its new value, which the picture does not have yet."""
    only_exact: bool = False
    """Whether the one model is the exact fit, and no descent's."""
    answer_hidden: bool = False
    threshold: float = THRESHOLD
    """The probability at which a yes/no model's decision boundary lies."""
    generator: Generator | None = None
    samples: Samples | None = None

    @property
    def only_points(self) -> bool:
        return self.picture.sample.separated

    @property
    def coefficients(self) -> Floats:
        """The coefficients that position the points: the followed descent's, or else the exact ones."""
        return self.picture.analysis.fit.coefficients if self.models is None else self.models[self.focus]

    def places(self, points: RowPoints) -> Floats:
        places = points.at(self.coefficients, self.dragged)
        if self.answer_hidden:  # Forecasts lie on the floor, where they still show what is asked.
            places = places.copy()
            design = self.picture.analysis.design
            places[design.to_predict[points.rows] | design.left_out[points.rows], 2] = -1
        return places

    @property
    def drops(self) -> str:
        """The lines that are drawn from the points. Only least squares shows residuals as squares."""
        if self.settings.drops == "floor" and self.picture.flat and self.picture.yes_or_no:
            return "none"  # The points lie along the frame already.
        if self.settings.drops == "squares" and self.picture.kept != "difference":
            return "plane"
        return self.settings.drops

    @property
    def coloured_by_level(self) -> bool:
        """Whether each level's surface has that level's colour. No colour may stand for two things."""
        asked = self.picture.sample.shading
        taken = asked is not None and asked.scale == "levels" and asked.labels != self.picture.levels
        return bool(self.picture.levels) and not self.racers and not taken

"""Everything that the user has made, as one frozen value."""

from dataclasses import dataclass, field, replace

from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.model.assessment.ranking import THRESHOLD
from engine.model.sampling.generator import Generator
from engine.model.spec import ModelSpec
from engine.project.second_file import SecondFile


@dataclass(frozen=True)
class Project:
    table: Table
    model: ModelSpec | None = None
    """None until the user chooses: the model then follows the table's usable columns."""
    descent: DescentSettings = field(default_factory=DescentSettings)
    pinned: tuple[ModelSpec, ...] = ()
    """Models kept for comparison."""
    second: SecondFile | None = None
    threshold: float = THRESHOLD
    """The probability from which a row is predicted as yes. It is no part of the model, so moving it fits nothing."""
    generator: Generator | None = None
    """What made the table, if it is made up."""
    bootstrap: int = 0
    """How many resamples of the rows are asked for."""

    def forgetting(self, column: int) -> "Project":
        """With the column removed from the model, and without the pinned models that use it."""
        pinned = tuple(model.without(column) for model in self.pinned if column not in model.columns)
        return replace(self, model=self.model and self.model.without(column), pinned=pinned)

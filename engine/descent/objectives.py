"""Which objective a fit descends on."""

from engine.descent.generalised import generalised_objective
from engine.descent.objective import Objective
from engine.descent.quadratic import quadratic_objective
from engine.descent.settings import Scaling
from engine.model.design import Design
from engine.model.fit import Fit


def build_objective(design: Design, exact: Fit, scaling: Scaling) -> Objective:
    return (quadratic_objective if exact.quadratic else generalised_objective)(design, exact, scaling)


def pass_cells(exact: Fit) -> int:
    """The work of one value of its cost, in cells of a table. A quadratic cost needs no rows."""
    return 0 if exact.quadratic else exact.count * (len(exact.free) + 8)

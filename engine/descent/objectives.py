"""Which objective a fit descends on."""

from engine.background import is_quick
from engine.descent.generalised import generalised_objective
from engine.descent.objective import Objective
from engine.descent.quadratic import quadratic_objective
from engine.descent.settings import Scaling
from engine.model.design import Design
from engine.model.fit import Fit


def build_objective(design: Design, exact: Fit, scaling: Scaling) -> Objective:
    return (quadratic_objective if exact.quadratic else generalised_objective)(design, exact, scaling)


def has_quick_steps(exact: Fit) -> bool:
    """Whether a few values of its cost may be worked out in the window's thread. A quadratic cost needs no rows."""
    return exact.quadratic is not None or is_quick(exact.count * (len(exact.free) + 8) // 4)

"""The slow parts of starting a descent, which on a large model must be done off the window's thread."""

from weakref import WeakKeyDictionary

from engine.analysis.analysis import Analysis
from engine.descent.methods import METHODS
from engine.descent.settings import DescentSettings, Scaling

QUICK_TERMS = 100
_QUICK_NUMBERS = 200_000
_prepared: WeakKeyDictionary[Analysis, set[tuple[Scaling, bool]]] = WeakKeyDictionary()


def prepare(analysis: Analysis, settings: DescentSettings) -> None:
    objective, samples = analysis.objective(settings.scaling), _samples(settings)
    _cached = objective.axes, samples and objective.row_curvature
    _prepared.setdefault(analysis, set()).update({(settings.scaling, False), (settings.scaling, samples)})


def is_ready(analysis: Analysis, settings: DescentSettings) -> bool:
    """Whether a descent with these settings would start at once."""
    terms, samples = len(analysis.estimates), _samples(settings)
    quick = terms <= QUICK_TERMS and not (samples and terms * analysis.fit.count > _QUICK_NUMBERS)
    return quick or (settings.scaling, samples) in _prepared.get(analysis, ())


def _samples(settings: DescentSettings) -> bool:
    return METHODS[settings.method].rows is not None

"""What the pages of pinned models say while they have only one model."""

from collections.abc import Sequence

from engine.model.spec import ModelSpec
from engine.text.translation import _


def pinning_hint(current: ModelSpec, pinned: Sequence[ModelSpec]) -> str:
    if not pinned:
        return _("Pin this model and then change it, to see the two side by side.")
    return _("This model is pinned. Now change it, to see the two side by side.") if {*pinned} == {current} else ""

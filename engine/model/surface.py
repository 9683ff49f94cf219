"""Where gui/scene/bowl.py finds `Axis`."""

from engine.scene.surface import Axis

__all__ = ["Axis"]

"""The true surface of made-up data, and the fan of the surfaces fitted to many samples, in a picture's box."""

from __future__ import annotations

import numpy as np

from engine.analysis.sampling.made_up import describes
from engine.analysis.sampling.samples import Samples
from engine.arrays import Floats
from engine.model.sampling.generator import Generator
from engine.scene.picture import Picture, predictor_at

MOST_IN_FAN = 200
_MOST_FAN_SEGMENTS = 12_000


def true_surface(picture: Picture, generator: Generator | None) -> Floats | None:
    """The vertices of the picture's mesh, or None if the truth is not about this picture."""
    inputs = picture.analysis.design.encoding.inputs
    if not generator or not describes(generator, picture.analysis.spec) or any(x.levels or x.lag for x in inputs):
        return None
    xy, features = picture.mesh.xy, dict[int, Floats | float]()
    features |= {inputs[index].column: value for index, value in picture.held.items()}
    features |= {inputs[index].column: picture.axes[k].from_box(xy[:, k]) for k, index in enumerate(picture.shown)}
    return np.column_stack([xy, picture.axes[-1].to_finite_box(generator.mean(features) + np.zeros(len(xy)))])


def fan(picture: Picture, samples: Samples | None) -> tuple[Floats, int]:
    """Both ends of the segments that outline the latest samples' surfaces, and the number of those samples."""
    encoding = picture.analysis.design.encoding
    if samples is None or samples.encoding.keys != encoding.keys:
        return np.empty((0, 3)), 0
    curved = picture.kept != "difference" or any(
        not source.levels and (each.degree > 1 or each.lowest > 1 or each.log or each.spline or each.clip)
        for source in (encoding.inputs[index] for index in picture.sample.axis_of)
        for each in source.features
    )
    mesh, terms = picture.mesh_of((49 if picture.flat else 13) if curved else 2)
    levels = max(1, len(picture.levels))
    coefficients = samples.coefficients[-min(MOST_IN_FAN, _MOST_FAN_SEGMENTS * 2 // (levels * len(mesh.outline)) + 1) :]
    heights = picture.axes[-1].to_finite_box(picture.analysis.fit.family.mean(predictor_at(coefficients, terms)))
    heights = heights.reshape(-1, len(mesh.xy))[:, mesh.outline]
    return np.column_stack([np.tile(mesh.xy[mesh.outline], (len(heights), 1)), heights.ravel()]), len(coefficients)

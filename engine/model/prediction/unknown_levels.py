"""What a forecast's limits must allow for where its row's level has no coefficient of its own."""

from collections.abc import Sequence
from math import prod

import numpy as np

from engine.arrays import Floats
from engine.model.inference import Inference
from engine.model.terms.basis import NoneOf
from engine.model.terms.category import Category


def level_spreads(inference: Inference, inputs: Sequence[Floats]) -> Floats | float:
    """The standard deviation of η between the fitted levels, for each row that is pooled or takes their average."""
    variances: Floats | float = 0.0
    for index, basis in enumerate(inference.design.encoding.inputs):
        if isinstance(basis, Category) and (count := len(basis.levels)) > 1:
            unknown = inputs[index] >= count - isinstance(basis.contents[-1], NoneOf)
            if unknown.any():
                own = np.zeros(len(unknown))
                own[unknown] = _variances(inference, index, basis.shares, [values[unknown] for values in inputs])
                variances = variances + own * count / (count - 1)
    return np.sqrt(variances)


def _variances(inference: Inference, index: int, shares: Sequence[float], inputs: Sequence[Floats]) -> Floats | float:
    """Of the effect of this input's level. In a product, it depends on the row's other values."""
    encoding = inference.design.encoding
    effects: list[Floats | float] = [0.0] * len(shares)
    for place in encoding.terms_with[index]:
        term, coefficient = encoding.terms[place], inference.fit.coefficients[place]
        for level in (factor.part for factor in term.factors if factor.input == index):
            others = ((encoding.inputs[f.input], f.part, inputs[f.input]) for f in term.factors if f.input != index)
            arrays = (
                each for basis, part, values in others for each in basis.multiplicands(part, basis.scaled(values))
            )
            effects[level] = effects[level] + prod(arrays, start=coefficient)
    mean = sum(share * effect for share, effect in zip(shares, effects, strict=True))
    return sum(share * (effect - mean) ** 2 for share, effect in zip(shares, effects, strict=True))

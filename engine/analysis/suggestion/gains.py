"""What adding each unused column would gain, without fitting the model again for each."""

from collections.abc import Iterator

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.row_samples import sampled, spread_sample
from engine.analysis.suggestion.candidates import Candidates, candidates, without_samples
from engine.analysis.suggestion.quick_fit import quick_fit, working
from engine.analysis.suggestion.result import Gain
from engine.arrays import Flags, Floats
from engine.data.column import Column
from engine.data.table import Table
from engine.model.design import Block
from engine.model.encoding import learn_encoding
from engine.model.families.generalised.likelihood import Likelihood, total
from engine.model.fit import Family
from engine.model.spec import Feature, ModelSpec
from engine.model.terms import basis_for
from engine.model.terms.levels import coded
from engine.problems import Refusal
from engine.progress import checkpoint

_SAMPLE_ROWS = 5000
_SPLINE_TERMS = 3
_MOST_LEVELS = 50


def gains(analysis: Analysis) -> dict[int, Gain]:
    """For each unused column that a search could take."""
    design, spec, family = analysis.design, analysis.spec, analysis.fit.family
    allowed = candidates(without_samples(analysis.table, spec), spec)
    if not (unused := [column for column in allowed.columns if column not in spec.columns]):
        return {}
    chosen = spread_sample(design.rows, _SAMPLE_ROWS)
    table, rows = sampled(analysis.table, chosen, _SAMPLE_ROWS)
    used, block = np.isin(np.arange(len(table)), rows), design.block(chosen)
    terms = _centred(design.matrix(block), spec.intercept)
    eta = _refitted(family, block, design.predict(analysis.fit.coefficients, chosen), terms)
    weights, residuals = working(family, block, eta)
    roots = np.sqrt(weights) + 1e-150
    present, deviance = _orthonormal(terms * roots), _deviance(family, block, eta)
    residuals = residuals * roots

    def ratio(left: float, added: int) -> float:
        """Of the new error to the present one, as generalised cross-validation has them."""
        freedom = len(block) - len(present)
        return max(left, 0) / deviance * (freedom / (freedom - added)) ** 2 if freedom > added + 1 else np.inf

    def gain(forms: Iterator[Feature]) -> Gain | None:
        tried = []
        for feature in forms:
            new = _values(table, feature, used, spec.intercept) * roots
            new = _orthonormal(new - new @ present.T @ present, np.linalg.norm(new, axis=1))
            if isinstance(family, Likelihood):  # The present terms keep their proportions, but for what `new` undoes.
                free = np.vstack([new / roots, eta - design.encoding.offset(block.inputs), terms[: spec.intercept]])
                left = _deviance(family, block, _refitted(family, block, eta, free))
            else:
                left = deviance - ((new @ residuals) ** 2).sum()
            tried.append((ratio(left, len(new)), feature))
        if not tried:
            return None
        # A plain form is given up only for a gain that shows.
        least = min(each for each, _feature in tried)
        best, feature = next(pair for pair in tried if pair[0] <= least * (1 + 2 / len(block)))
        return Gain(max(0.0, 1 - best ** (1 if spec.family == "logistic" else 0.5)), feature)

    found = {}
    perfect = not deviance > 1e-20 * total(block.target**2, block.weights)
    for done, column in enumerate([] if perfect else unused):
        checkpoint(done / len(unused))
        with np.errstate(all="ignore"):
            if best := gain(_forms(analysis.table.column(column), table.column(column), used, allowed)):
                found[column] = best
    return found


def _forms(whole: Column, column: Column, used: Flags, allowed: Candidates) -> Iterator[Feature]:
    """The plainest first. `column` has the sampled rows of the `whole` one."""
    if column.kind == "text" or column.id in allowed.codes:
        counts = np.sort(np.bincount(coded(column)[0][used] + 1))[::-1]
        counts = counts[counts > 0]
        pool = max(3, counts[_MOST_LEVELS] + 1 if len(counts) > _MOST_LEVELS else 0)
        yield Feature(column.id, category=column.kind != "text", pool=int(pool) if counts[-1] < pool else 0)
        return
    yield Feature(column.id)
    values = column.values[used & column.present]
    if len(values) and ((values.min() < values) & (values < values.max())).any():
        if column.kind == "number" and not (whole.values <= 0).any():
            yield Feature(column.id, log=True)
        yield Feature(column.id, spline=_SPLINE_TERMS)
    yield from (season for season in allowed.seasons if season.column == column.id)


def _values(table: Table, feature: Feature, used: Flags, intercept: bool) -> Floats:
    """The feature's terms in the used rows. A cell that cannot be read gives each its mean."""
    spec = ModelSpec(features=(feature,), missing="fill", intercept=intercept)
    try:
        usable = used & basis_for(table, feature, fill=True).usable(table.column(feature.column))
        encoding = learn_encoding(table, spec, usable)
    except Refusal:
        return np.zeros((0, np.count_nonzero(used)))
    terms = encoding.matrix([basis.read(table)[used] for basis in encoding.inputs], int(used.sum()))[intercept:]
    known = np.isfinite(terms)
    means = np.where(known, terms, 0).sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)
    return np.asarray(np.where(known, terms, means) - means * intercept)


def _centred(terms: Floats, intercept: bool) -> Floats:
    """The terms after an intercept are centred, which keeps their products well conditioned."""
    terms[1:] -= intercept * terms[1:].mean(axis=1, keepdims=True)
    return terms


def _orthonormal(vectors: Floats, lengths: Floats | None = None) -> Floats:
    """Rows that span these. A direction is dropped if it is tiny beside their `lengths`, by default their own."""
    lengths = np.linalg.norm(vectors, axis=1) if lengths is None else lengths
    kept = (lengths > 0) & (lengths < np.inf)
    vectors = vectors[kept] / lengths[kept, None]
    squares, directions = np.linalg.eigh(vectors @ vectors.T)
    large = squares > 1e-11
    return np.asarray((directions[:, large] / np.sqrt(squares[large])).T @ vectors)


def _deviance(family: Family, block: Block, eta: Floats) -> float:
    return total(family.deviances(eta, block.target), block.weights)


def _refitted(family: Family, block: Block, eta: Floats, terms: Floats) -> Floats:
    """The linear predictor once these terms are fitted beside it."""
    basis = _orthonormal(terms) * np.sqrt(len(block))
    return quick_fit(family, block, basis, eta, eta, 1e-4 * _deviance(family, block, eta)).eta

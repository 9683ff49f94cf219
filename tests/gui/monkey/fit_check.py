"""Whether the window's fit is NumPy's least squares of the table that it shows."""

import re
from itertools import combinations

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView

from engine.model.spec import Feature, ModelSpec
from gui.state.session import Session


class WrongFit(Exception):
    pass


def check_fit(window):
    """True if the fit was checked; False if there is none, or lstsq cannot judge it."""
    session = window.findChild(Session)
    analysis, table = session.snapshot.current, session.document.table
    if not analysis:
        return False
    if analysis.table is not table or analysis.spec != session.document.spec:
        raise WrongFit("the fit is of an earlier table or model")
    check_cells(window.findChild(QTableView, "data_table").model(), table)
    spec = analysis.spec
    if not is_least_squares(spec) or len(table) * len(analysis.estimates) ** 2 > 1e8:
        return False
    with np.errstate(all="ignore"):
        used, matrix, target, weights = design(table, spec)
        if not np.array_equal(used, analysis.design.used):
            raise WrongFit(f"other rows are fitted: {spec}")
        root = np.sqrt(weights)
        lengths, size = np.linalg.norm(matrix * root[:, None], axis=0), np.linalg.norm(target * root)
        lengths[~matrix.any(axis=0)] = 1
        if not all(1e-100 < length < 1e100 for length in (*lengths, size)):
            return False
        scaled, _sum, rank, singular = np.linalg.lstsq(matrix * root[:, None] / lengths, target * root, rcond=1e-13)
    if singular[rank - 1] < 1e-6 * singular[0]:  # Whether a term is dropped is then a matter of judgement.
        return False
    estimates = scaled / lengths
    if not np.linalg.norm((analysis.fitted[used] - matrix @ estimates) * root) <= 1e-7 * size:
        raise WrongFit(f"the fitted values differ: {spec}")
    # A category's reference level and the origin of powers are free choices, which the fitted values do not depend on.
    plain = all(feature.degree == 1 and table.column(feature.column).kind != "text" for feature in spec.features)
    if plain and rank == len(estimates):
        shown = shown_estimates(window.findChild(QTableView, "coefficients").model(), rank)
        if not (np.abs(shown - estimates) <= 1e-6 * (np.abs(estimates) + size / lengths)).all():
            raise WrongFit(f"the window shows {shown}, and lstsq gives {estimates}: {spec}")
    return True


def is_least_squares(spec):
    """False too for any option that `design` does not know."""
    features = tuple(Feature(each.column, each.degree, each.log, each.reference) for each in spec.features)
    same = ("target", "intercept", "interactions", "weights", "strength", "errors", "level")
    return spec == ModelSpec(features=features, **{name: getattr(spec, name) for name in same})


def design(table, spec):
    """The rows that are used, and their terms, target and weights."""
    target = table.column(spec.target).values
    weights = np.ones(len(table)) if spec.weights is None else table.column(spec.weights).values
    used, inputs = table.active & np.isfinite(target) & (weights > 0), []
    for feature in spec.features:
        column = table.column(feature.column)
        if column.kind == "text":
            inputs.append(np.array([(text or "").strip() for text in column.texts()]))
            used &= inputs[-1] != ""
        else:
            inputs.append(np.log(column.values) if feature.log else column.values)
            used &= np.isfinite(inputs[-1])
    terms, crossed = [np.ones((used.sum(), int(spec.intercept)))], []
    for feature, values in zip(spec.features, inputs, strict=True):
        x = values[used, None]
        if x.dtype.kind == "U":
            levels = np.unique(x)
            terms.append(x == levels)
            crossed.append(x == levels[levels != (feature.reference if feature.reference in levels else levels[0])])
        else:
            terms.append(x ** np.arange(1, feature.degree + 1))
            crossed.append(x)
    if spec.interactions:
        terms += [(a[:, :, None] * b[:, None, :]).reshape(len(a), -1) for a, b in combinations(crossed, 2)]
    return used, np.hstack(terms), target[used], weights[used]


def check_cells(cells, table):
    for place, column in enumerate(table.columns):
        for row in range(min(len(table), 50) if column.kind == "number" else 0):
            text, value = cells.index(row, place).data(Qt.ItemDataRole.EditRole), column.values[row]
            if re.fullmatch(r"-?[0-9]+(\.[0-9]{1,2})?", text) and abs(float(text) - value) > 1e-9 * abs(value):
                raise WrongFit(f"row {row + 1} of {column.name} shows {text}, but {value} is fitted")


def shown_estimates(cells, count):
    """The last column has the exact answer, and its tooltips have every digit."""
    tips = [cells.index(row, cells.columnCount() - 1).data(Qt.ItemDataRole.ToolTipRole) for row in range(count)]
    return np.array([float(re.sub("<br>.*|<.*?>|,", "", tip or "").replace("−", "-") or "nan") for tip in tips])

"""Whether the window's fit is the optimum for the table that it shows, by NumPy's least squares."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView
from scipy.interpolate import CubicSpline

from engine.model.spec import Feature, ModelSpec
from engine.model.target import outcomes
from gui.state.session import Session


class WrongFit(Exception):
    pass


def check_fit(window):
    """True if the fit was checked; False if there is none, or lstsq cannot judge it."""
    session = window.findChild(Session)
    analysis, table = session.snapshot.current, session.document.table
    if not analysis:
        return False
    if analysis.series:
        return check_series(window, analysis, session)
    if analysis.table is not table or analysis.spec != session.document.spec:
        raise WrongFit("the fit is of an earlier table or model")
    check_cells(window.findChild(QTableView, "data_table").model(), table)
    spec = analysis.spec
    if not is_known(spec) or len(table) * len(analysis.estimates) ** 2 > 1e8:
        return False
    with np.errstate(all="ignore"):
        used, matrix, target, weights = design(table, spec)
        if not np.array_equal(used, analysis.design.used):
            raise WrongFit(f"other rows are fitted: {spec}")
        fitted = analysis.fitted[used]
        if spec.log_target:
            fitted, target = np.log(fitted), np.log(target)
        elif spec.family != "linear":  # At the optimum, a step of reweighted least squares changes nothing.
            variances = fitted if spec.family == "poisson" else fitted * (1 - fitted)
            if not variances.min() > 1e-6:
                return False
            eta = np.log(fitted if spec.family == "poisson" else fitted / (1 - fitted))
            fitted, target, weights = eta, eta + (target - fitted) / variances, weights * variances
        root = np.sqrt(weights)
        lengths, size = np.linalg.norm(matrix * root[:, None], axis=0), np.linalg.norm(target * root)
        lengths[~matrix.any(axis=0)] = 1
        if not all(1e-100 < length < 1e100 for length in (*lengths, size)):
            return False
        scaled, _sum, rank, singular = np.linalg.lstsq(matrix * root[:, None] / lengths, target * root, rcond=1e-13)
    if singular[rank - 1] < 1e-6 * singular[0]:  # Whether a term is dropped is then a matter of judgement.
        return False
    estimates = scaled / lengths
    if not np.linalg.norm((fitted - matrix @ estimates) * root) <= 1e-7 * size:
        raise WrongFit(f"the fitted values differ: {spec}")
    # A category's reference level and the origin of powers are free choices, which the fitted values do not depend on.
    plain = all(f.degree == 1 and not (f.spline or is_category(table, f)) for f in spec.features)
    if plain and rank == len(estimates) and not session.answer_hidden:
        shown = shown_estimates(window.findChild(QTableView, "coefficients").model(), rank)
        if not (np.abs(shown - estimates) <= 1e-6 * (np.abs(estimates) + size / lengths)).all():
            raise WrongFit(f"the window shows {shown}, and lstsq gives {estimates}: {spec}")
    return True


def check_series(window, analysis, session):
    """The grid has the document's rows and then the future ones, and shows the forecasts that the analysis has."""
    document = session.document
    table, cells = document.table, window.findChild(QTableView, "data_table").model()
    if replace(analysis.spec, log_target=document.spec.log_target) != document.spec:
        raise WrongFit("the fit is of an earlier model")
    if not cells.rowCount() == len(analysis.table) >= len(table) == cells.data_rows:
        raise WrongFit(f"{cells.rowCount()} rows are shown, {len(analysis.table)} analysed and {len(table)} held")
    for own, shown, analysed in zip(table.columns, cells.table.columns, analysis.table.columns, strict=True):
        if not own.listed() == analysed.listed()[: len(table)] or shown.listed() != analysed.listed():
            raise WrongFit(f"the fit is of earlier cells of {own.name}")
    check_cells(cells, table)
    if session.answer_hidden:
        return False
    for row, value in zip(analysis.forecasts.rows[:50], analysis.forecasts.values, strict=False):
        text = cells.index(int(row), len(table.columns)).data(Qt.ItemDataRole.EditRole)
        if np.isfinite(value) and not np.isclose(
            float(text), value, 1e-4, 1e-4 * np.nanmax(abs(analysis.target.values))
        ):
            raise WrongFit(f"row {row + 1} shows {text}, but its forecast is {value}")
    return False


def is_known(spec):
    """False for any option that `design` does not know."""
    features = tuple(
        Feature(f.column, f.degree, f.log, f.reference, f.spline, f.category, f.lag) for f in spec.features
    )
    same = ("target", "intercept", "interactions", "weights", "strength", "errors", "level", "log_target", "family")
    known = ModelSpec(features=features, **{name: getattr(spec, name) for name in (*same, "lags")})
    once = len(features) == len(spec.feature_columns)
    return spec == known and (once or not spec.interactions) and (spec.intercept or not any(f.spline for f in features))


def is_category(table, feature):
    return feature.category or table.column(feature.column).kind == "text"


def texts(column):
    return np.array([(text or "").strip() for text in column.texts()])


def design(table, spec):
    """The rows that are used, and their terms, target and weights."""
    column = table.column(spec.target)
    target = column.values
    if column.kind == "text":
        target = np.where(texts(column) == "", np.nan, texts(column) == outcomes(table, spec)[1])
    weights = np.ones(len(table)) if spec.weights is None else table.column(spec.weights).values
    used, inputs = table.active & np.isfinite(target) & (weights > 0), []
    for feature in spec.features:
        column = table.column(feature.column)
        if column.kind == "text":
            present = (values := texts(column)) != ""
        else:
            present = np.isfinite(values := np.log(column.values) if feature.log else column.values)
        inputs.append(np.roll(values, feature.lag))
        used &= np.roll(present, feature.lag) & (np.arange(len(table)) >= feature.lag)
    terms, crossed = [np.ones((used.sum(), int(spec.intercept)))], []
    for feature, values in zip(spec.features, inputs, strict=True):
        x = values[used, None]
        if is_category(table, feature):
            levels = np.unique(x)
            terms.append(x == levels)
            crossed.append(x == levels[levels != (feature.reference if feature.reference in levels else levels[0])])
        else:
            terms.append(spline(x[:, 0], feature.spline) if feature.spline else x ** np.arange(1, feature.degree + 1))
            crossed.append(x)
    if spec.interactions:
        terms += [(a[:, :, None] * b[:, None, :]).reshape(len(a), -1) for a, b in combinations(crossed, 2)]
    return used, np.hstack(terms), target[used], weights[used]


def spline(x, size):
    """A column for each knot: the natural spline that is 1 there and 0 at the others."""
    knots, distinct = np.quantile(x, np.linspace(0, 1, size + 1)), np.unique(x)
    if len(distinct) <= size or len(set(knots)) <= size:
        knots = np.quantile(distinct, np.linspace(0, 1, min(size + 1, len(distinct))))
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(x) if len(knots) > 1 else x[:, None]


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

"""The functions and results of `import planefit`. docs/python.md is their manual."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.analysis.prediction.predictions import Predictions
from engine.analysis.prediction.still_no import likeliest
from engine.analysis.sampling.made_up import made_up_project
from engine.analysis.sampling.samples import Bootstrap
from engine.arrays import Floats
from engine.data.read.formats import ReadOptions
from engine.data.read.frames import Frame, column_name, read_frame
from engine.from_options import (
    in_requested_shape,
    opened_with,
    options_for,
    predicting,
    requested_descent,
    requested_generator,
    requested_outcome,
    save_paper_table,
    save_predictions,
    second_options,
)
from engine.output.answers import Description, Outcome, as_html, as_json, as_text
from engine.output.paper.formats import as_latex, as_web_page, save_table
from engine.output.paper.table import PaperTable
from engine.output.predictions import prediction_arrays
from engine.problems import Refusal
from engine.project.open import new_project, open_second_file
from engine.project.project import Project
from engine.project.second_file import SecondFile, second_file
from engine.project.source import Opened
from engine.python.blas import one_blas_thread
from engine.python.options import DescendKeywords, FitKeywords, GenerateKeywords, Name, ReadKeywords, checked
from engine.text.option_names import wording_for
from engine.text.result_table import aligned, printable
from engine.text.translation import _


class _Answer:
    """Prints, and shows in a notebook, as the command line's tables."""

    _answer: Description | Outcome

    @one_blas_thread()
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, with None for what is undefined."""
        return msgspec.json.decode(as_json(self._answer), type=dict[str, Any])

    @one_blas_thread()
    def __repr__(self) -> str:
        return as_text(self._answer)

    @one_blas_thread()
    def _repr_html_(self) -> str:
        return as_html(self._answer)


class Table(_Answer):
    """Data as Planefit has read it. `read` makes one, and `len` counts its rows."""

    def __init__(self, opened: Opened) -> None:
        self._opened = opened
        self._answer = Description(opened.project.table, opened.problems)

    @property
    def names(self) -> list[str]:
        """The columns' names."""
        return self._opened.project.table.names

    def __len__(self) -> int:
        return len(self._opened.project.table)


class Model(_Answer):
    """A fitted model. `fit` makes one."""

    _answer: Outcome

    def __init__(self, outcome: Outcome, options: dict[str, Any], origin: Opened) -> None:
        self._answer, self._options, self._origin = outcome, options, origin

    @property
    def terms(self) -> list[str]:
        """The terms' names, in the order of `estimates`."""
        return list(self._answer.analysis.design.encoding.names)

    @property
    def estimates(self) -> Floats:
        """The coefficients in the data's own units; NaN for a dropped term."""
        return self._answer.fit.estimates.copy()

    @property
    @one_blas_thread()
    def std_errors(self) -> Floats:
        """NaN where there is none, as after a descent that ended short of the optimum."""
        return self._answer.analysis.std_errors * (1.0 if self._answer.at_optimum else np.nan)

    @property
    @one_blas_thread()
    def bootstrap_estimates(self) -> Floats:
        """With `bootstrap`, a row of estimates for each resample; otherwise no rows."""
        found = self._answer.resamples
        return found.estimates.copy() if isinstance(found, Bootstrap) else np.empty((0, len(self.terms)))

    @property
    def validated_rmse(self) -> float:
        """With `suggest`, the error to expect on new rows, which allows for the search; otherwise NaN."""
        return self._answer.offer.suggestion.error.rmse if self._answer.offer else np.nan

    @property
    @one_blas_thread()
    def backtest(self) -> dict[str, NDArray[Any]] | None:
        """Over time, the forecasts from earlier starting points beside what happened; None if there are none."""
        series = self._answer.analysis.series
        if not series or not (test := series.backtest):
            return None
        rows = {"start": series.past[test.starts] + 1, "row": series.past[test.rows] + 1}
        return rows | {name: getattr(test, name).copy() for name in ("actual", "value", "low", "high", "naive")}

    @one_blas_thread()
    def predict(
        self, new: Data | None = None, *, solve: Name | None = None, sheet: str | None = None
    ) -> dict[str, NDArray[Any]]:
        """For each row of `new`, or else each with a blank target: `value`, its limits and marks. NaN for none.

        With `solve`, the rows give the target, and the values are those of that feature which lead to it.
        Without `new`, they are the rows of the data that lack that feature. `sheet` is a workbook's.
        """
        if new is None and solve is None:
            predictions = self._answer.own_predictions
        else:
            options = self._options | {"solve": None if solve is None else column_name(solve)}
            with refusals_as_value_errors():
                second = None if new is None else self._second_file(new, sheet)
                predictions = predicting(self._answer, second, options).predictions
        return _as_arrays(predictions)

    @one_blas_thread()
    def likeliest(self) -> dict[str, NDArray[Any]]:
        """For yes or no: what `predict` gives, for the rows that are no, with the highest probability of yes first."""
        if self._answer.analysis.spec.family != "logistic":
            raise ValueError(_("“likeliest” needs a target of yes or no."))
        return _as_arrays(likeliest(self._answer.analysis, self._answer.threshold))

    def _second_file(self, new: Data, sheet: str | None) -> SecondFile:
        first, given = self._answer.analysis.table, second_options(self._options)
        if isinstance(new, Table):
            return SecondFile("", new._opened.project.table)
        if isinstance(new, str | os.PathLike):
            return open_second_file(Path(new).expanduser(), first, replace(given, sheet=sheet), self._origin)
        return second_file(partial(read_frame, new), first, given)


def _as_arrays(predictions: Predictions) -> dict[str, NDArray[Any]]:
    return {
        key: np.array(values, object if key in ("mark", "time", "predicted") else None)
        for key, values in prediction_arrays(predictions).items()
    }


@dataclass(frozen=True, eq=False)
class Descent:
    """How a gradient descent went. `descend` makes one."""

    status: str
    """converged, stopped_by_rule, step_limit or diverged."""
    steps: int
    estimates: Floats
    """The coefficients after the last step, in the data's own units."""
    costs: Floats = field(repr=False)
    """The cost after each step."""
    held_out_costs: Floats | None = field(default=None, repr=False)
    """The same on the held-out rows, without any penalty; None if there are none."""


class SideBySide:
    """Models as the table of a paper. `side_by_side` makes one."""

    def __init__(self, table: PaperTable) -> None:
        self._table = table

    def to_latex(self) -> str:
        """A tabular, and its notes."""
        return as_latex(self._table)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a .docx, .tex or .html file."""
        with refusals_as_value_errors():
            save_table(self._table, Path(path).expanduser())

    def __repr__(self) -> str:
        return "\n".join(
            [aligned(self._table.as_result()), *map(printable, [*self._table.notes, *self._table.remarks])]
        )

    def _repr_html_(self) -> str:
        return as_web_page(self._table)


Data = str | os.PathLike[str] | Frame | Table


def read(data: Data, **options: Unpack[ReadKeywords]) -> Table:
    """Read a data file or project, a pandas or polars DataFrame, or a dict of arrays or lists."""
    with refusals_as_value_errors():
        return Table(opened_from(data, checked(options, ReadKeywords)))


def generate(**options: Unpack[GenerateKeywords]) -> Table:
    """Make up data whose truth is known, as `planefit generate` does."""
    with refusals_as_value_errors():
        return Table(Opened(made_up_project(requested_generator(checked(options, GenerateKeywords)))))


@one_blas_thread()
def fit(data: Data, formula: str | None = None, **options: Unpack[FitKeywords]) -> Model:
    """Fit a linear model, as `planefit fit` does. The keywords are that command's options."""
    given = checked(options, FitKeywords, formula)
    with refusals_as_value_errors():
        outcome = requested_outcome(opened := opened_from(data, given), given)
    if outcome.run and outcome.run.status == "diverged":
        raise ValueError(next(problem.message for problem in outcome.problems if problem.code == "diverged"))
    if "output" in given:
        with refusals_as_value_errors():
            save_predictions(opened, outcome, given["output"])
    if "paper" in given:
        with refusals_as_value_errors():
            save_paper_table(opened, outcome, given["paper"])
    return Model(outcome, given, opened)


@one_blas_thread()
def side_by_side(*models: Model) -> SideBySide:
    """These fitted models as the columns of one table, with their exact estimates."""
    if not (models and all(isinstance(model, Model) for model in models)):
        raise TypeError(_("“side_by_side” takes one or more models from “fit”, each as an argument of its own."))
    return SideBySide(PaperTable.of([model._answer.analysis for model in models]))


@one_blas_thread()
def descend(data: Data, formula: str | None = None, **options: Unpack[DescendKeywords]) -> Descent:
    """Run gradient descent from θ = 0, and keep the cost of every step. Divergence is a status, not an error."""
    given = checked(options, DescendKeywords, formula)
    with refusals_as_value_errors():
        descent = requested_descent(opened_from(data, given), given)
    return Descent(str(descent.status), descent.steps, descent.estimates, descent.costs, descent.held_out_costs)


def opened_from(data: Data, options: dict[str, Any]) -> Opened:
    reading = ReadOptions(**options_for(ReadOptions, options))
    if isinstance(data, Table):
        if reading != ReadOptions():
            raise ValueError(_("This table is already read. Give options such as text and sheet to “read”."))
        return in_requested_shape(data._opened, options)
    if isinstance(data, str | os.PathLike):
        opened = opened_with(options | {"file": Path(data).expanduser()})
    elif reading.sheet or reading.encoding or reading.separator:
        raise ValueError(_("The options sheet, encoding and separator are for files."))
    else:
        found = read_frame(data, reading)
        project = Project(found.table, None) if "time" in options else new_project(found.table)
        opened = in_requested_shape(Opened(project, reading=found), options)
    for name in reading.kinds:
        opened.project.table.named(name)  # Refuses a name that no column has.
    return opened


@contextmanager
def refusals_as_value_errors() -> Iterator[None]:
    try:
        with wording_for("python"):
            yield
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None

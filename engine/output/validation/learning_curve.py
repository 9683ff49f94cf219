"""The learning curve as a table, in words and in JSON."""

from collections.abc import Iterator

from engine.analysis.analysis import Analysis
from engine.output.records import Record, record_rows
from engine.output.results import Results
from engine.output.validation.comparison import validation_notes
from engine.text.format import figure, with_note
from engine.text.result_table import ResultTable
from engine.text.translation import _


def error_name(analysis: Analysis) -> str:
    """Of the measure that cross-validation uses."""
    if analysis.spec.family != "linear":
        return _("mean deviance")
    return _("RMSE of the logarithm") if analysis.spec.log_target else "RMSE"


def learning_curve_in_words(analysis: Analysis) -> str:
    curve = analysis.learning_curve
    return _(
        "Fitted to {count:,} rows, the model's error is {training} on those and {validated} on others. "
        "More rows can narrow a gap between the two. Where they have met, only a better model lowers the error."
    ).format(count=curve.rows[-1], training=figure(curve.training[-1], 3), validated=figure(curve.validated[-1], 3))


def learning_curve_table(analysis: Analysis) -> ResultTable:
    curve = analysis.learning_curve
    columns = {_("rows fitted"): curve.rows, _("training"): curve.training, _("cross-validated"): curve.validated}
    return ResultTable.of(columns, with_note(_("Learning curve"), error_name(analysis)))


def learning_curve_parts(results: Results) -> Iterator[ResultTable | str]:
    yield learning_curve_table(results.analysis)
    yield learning_curve_in_words(results.analysis)
    yield from validation_notes(results.analysis.learning_curve.ordered_by)


def learning_curve_record(results: Results) -> Record:
    curve, measure = results.analysis.learning_curve, "rmse" if results.fit.quadratic else "deviance"
    errors = {f"training_{measure}": curve.training, f"validated_{measure}": curve.validated}
    return {"learning_curve": record_rows(rows=curve.rows, **errors)}

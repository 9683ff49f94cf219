"""A NumPy or Octave script that repeats the fit and the descent from the rows, in textbook form.

Users' text goes only into comments and the quoted `names`, so it never becomes code.
"""

from collections.abc import Iterable, Iterator
from math import inf
from pathlib import Path
from string import Template
from textwrap import indent

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Floats
from engine.atomic_write import replacing
from engine.data.write.files import number_lines
from engine.descent.generalised import LINE_STEPS, LINE_TOLERANCE
from engine.descent.run import Run
from engine.output.script_languages import NumPy, Octave
from engine.problems import Refusal
from engine.text.result_table import printable
from engine.text.translation import _

Language = NumPy | Octave

_MOST_CELLS = 2_000_000


def write_script(analysis: Analysis, run: Run | None, path: Path) -> None:
    """For Octave if the name ends in .m."""
    if len(analysis.design.rows) * (len(analysis.solved_design.inputs) + 1) > _MOST_CELLS:
        message = _("A script carries its data, up to {count:,} cells. Export the table as CSV instead.")
        raise Refusal("too_long", message.format(count=_MOST_CELLS))
    language = Octave() if path.suffix.lower() == ".m" else NumPy()
    lines = [
        *_data(analysis, language),
        *_exact(analysis, language),
        *(_descent(run, analysis.spec.family, language) if run else ()),
        *_forecasts(analysis, language),
        "",
    ]
    with replacing(path) as file:
        file.write("\n".join(lines).encode())


def _data(analysis: Analysis, language: Language) -> Iterator[str]:
    """The fitted rows, and the design matrix made from them."""
    design = analysis.solved_design
    encoding, block = design.encoding, design.block(design.rows)
    spec, variables = analysis.spec, [f"x{index + 1}" for index in range(len(encoding.inputs))]
    yield _comment(language, _("Written by Planefit. It repeats the exact fit and the descent."))
    if analysis.series:
        text = _("The rows are whitened, so that their errors are independent. The script does not repeat that step.")
        yield _comment(language, text)
    yield language.imports
    for variable, source in zip(variables, encoding.inputs, strict=True):
        levels = ", ".join(f"{k} = {level}" for k, level in enumerate(source.levels))
        yield _comment(language, f"{variable}: {source.name}" + (f" ({levels})" if levels else ""))
        if source.note:
            yield _comment(language, source.note)
    target = analysis.left_side if analysis.series else analysis.target.name
    yield _comment(language, f"y: {analysis.outcome if spec.family == 'logistic' else target}")

    columns = dict(zip(variables, block.inputs, strict=True)) | {"y": design.observed[design.rows]}
    columns |= {} if block.weights is None else {"w": block.weights}
    yield from _rows(language, np.column_stack(list(columns.values())))
    for index, name in enumerate(columns):
        yield _fill(language.column, name=name, from_0=index, from_1=index + 1)
    if spec.log_target and not analysis.series:
        yield _fill(language.assignment, name="y", value=language.log("y"))
    offset = "0 * y" if encoding.exposure is None else language.log(variables[encoding.exposure])
    yield _fill(language.assignment, name="offset", value=offset)

    terms = [encoding.terms[term] for term in analysis.fit.free]
    products = (language.times.join(encoding.spell(term, variables, language)) or language.ones for term in terms)
    yield _fill(
        language.design,
        weights=language.ones if block.weights is None else language.scaled_weights,
        names=language.strings(printable(term.name) for term in terms),
        terms=", ".join(products),
    )


def _rows(language: Language, rows: Floats) -> Iterator[str]:
    yield language.data_start
    yield from number_lines(rows, language.data_row)
    yield language.data_end


def _forecasts(analysis: Analysis, language: Language) -> Iterator[str]:
    """Of a model over time."""
    if not (series := analysis.series) or not len(rows := series.forecast_rows):
        return
    text = _("The terms of the periods from {first} to {last}, and their forecasts in the target's own units.")
    yield "\n" + _comment(language, text.format(first=series.label(rows[0]), last=series.label(rows[-1])))
    yield from _rows(language, analysis.design.matrix(analysis.design.block(rows))[analysis.fit.free].T)
    yield _fill(language.assignment, name="X", value="data")
    text = _("Given, not worked out here: the errors' own forecast, and the shrinking of the trend and the seasons.")
    yield _comment(language, text)
    yield _vector(language, "offset", series.remainder(analysis.fit.free, rows).tolist())
    eta = language.linear_predictor + " + offset"
    value = language.means["log"].format(eta) if analysis.spec.log_target else language.clip(eta, series.floor, inf)
    yield _fill(language.assignment, name="forecast", value=value)


def _exact(analysis: Analysis, language: Language) -> Iterator[str]:
    fit, family = analysis.fit, analysis.spec.family
    mean, variance = _family(family, language)
    yield "\n" + _comment(language, _("The exact answer, worked out on standardised terms."))
    yield _vector(language, "is_feature", (int(term >= fit.intercept) for term in fit.free))
    strengths = {kind: float(fit.strength if fit.penalty == kind else 0) for kind in ("ridge", "lasso")}
    yield _fill(language.standardise, centred="is_feature" if fit.intercept and not fit.whitened else 0, **strengths)
    if family == "linear":
        yield language.solve[fit.penalty]
    else:
        yield _comment(language, _("Newton's method: each step is a weighted least-squares fit."))
        start = "0 * y" if family == "logistic" else language.log("y + 0.5")
        solve = indent(language.solve[fit.penalty], "    ")
        yield _fill(language.newton, start=start, mean=mean.format("eta"), variance=variance, solve=solve)
    yield _fill(language.report, result="exact", scaled="b", scales="sds", centres="means")
    if fit.whitened:
        return
    yield _comment(language, _("Each row's prediction, in the target's own units."))
    eta = language.linear_predictor + " + offset"
    mean = language.means["log"] if analysis.spec.log_target else mean
    yield _fill(language.assignment, name="predicted", value=mean.format(eta))


def _descent(run: Run, family: str, language: Language) -> Iterator[str]:
    setup, settings = run.setup, run.setup.settings
    yield "\n" + _comment(language, _("Descent: {settings}").format(settings=f"{settings.method}, {settings.scaling}"))
    yield _vector(language, "centres", run.objective.centres.tolist())
    yield _vector(language, "scales", run.objective.scales.tolist())
    yield _vector(language, "theta", setup.start.tolist())
    (mean, variance), alpha = _family(family, language), setup.alpha if setup.method.default_alpha else 0
    ones = language.first_term + language.times if run.objective.exact.whitened else ""
    yield _fill(language.objective, mean=mean.format("eta"), variance=variance, alpha=alpha, beta=setup.beta, ones=ones)
    body = [language.fixed_rate if setup.half_life == inf else _fill(language.decaying_rate, half_life=setup.half_life)]
    if setup.batches:
        if isinstance(language, Octave):
            yield _comment(language, _("Octave shuffles the rows in its own way, so the path differs a little."))
        body.append(_fill(language.batch, size=setup.rows, per_epoch=setup.steps_per_pass, seed=settings.seed))
    beta = f"min({setup.beta}, (k - 1) / (k + 2))" if setup.builds_momentum else setup.beta
    if setup.reach is not None:
        at = "theta + beta * v" if settings.method == "nesterov" else "theta"
        body.append(_fill(language.cut_rate, beta=beta, at=at))
    elif setup.builds_momentum:
        body.append(_fill(language.assignment, name="beta", value=beta))
    if settings.method == "conjugate" and not run.objective.is_quadratic:
        body.append(_fill(language.line_search, searches=LINE_STEPS, tolerance=LINE_TOLERANCE))
    else:
        body.append(language.updates.get(settings.method, language.plain_update))
    yield _fill(language.loop, steps=run.step, body=indent("\n".join(body), "    "))
    yield _fill(language.report, result="descent", scaled="theta", scales="scales", centres="centres")
    if run.status != "converged":
        short = _("Descent stops at step {step:,}, as it stood when exported. It has not reached the exact answer.")
        yield _fill(language.message, text=language.strings([short.format(step=run.step)]))


def _family(family: str, language: Language) -> tuple[str, str]:
    """The mean of y, with {} for the linear predictor, and its variance at the mean `mu`."""
    spelt = {
        "linear": ("identity", "1"),
        "logistic": ("logit", f"mu{language.times}(1 - mu)"),
        "poisson": ("log", "mu"),
    }
    link, variance = spelt[family]
    return language.means[link], variance


def _fill(template: str, **values: object) -> str:
    return Template(template).substitute(values)


def _comment(language: Language, text: str) -> str:
    return _fill(language.comment, text=printable(text))


def _vector(language: Language, name: str, items: Iterable[float]) -> str:
    return _fill(language.vector, name=name, items=", ".join(map(str, items)))

"""From options by name to a table, a fit or a descent: what the command line and the Python interface share."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.rivals import compare_rivals
from engine.analysis.sampling.made_up import made_up_project
from engine.analysis.suggestion.offer import Offer
from engine.analysis.validation.held_out import rows_to_hold_out
from engine.arrays import Floats
from engine.background import precompute
from engine.data.column import Column
from engine.data.read.formats import ReadOptions
from engine.data.spellings import only_mark
from engine.data.table import Table
from engine.data.write.files import write_csv, write_xlsx
from engine.descent.history import RunHistory
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.model.cross_validation import FOLDS
from engine.model.default_model import choose_model
from engine.model.editing import requested_model
from engine.model.sampling.bootstrap import check_bootstrap
from engine.model.sampling.generator import Generator, usual_generator
from engine.model.spec import ModelSpec
from engine.output.answers import Outcome
from engine.output.paper.formats import save_table
from engine.output.paper.table import pinned_table
from engine.output.predictions import write_predictions
from engine.problems import Refusal
from engine.project.archive import save_project
from engine.project.level_edits import MergeLevels, ReadBlankAsNo
from engine.project.open import is_project, open_file, open_second_file
from engine.project.project import Project
from engine.project.second_file import SecondFile
from engine.project.source import Opened
from engine.text.option_names import with_options
from engine.text.translation import _


@dataclass(frozen=True, eq=False)
class Descent:
    run: Run
    costs: Floats
    """The cost after each step."""
    held_out_costs: Floats | None = None

    @property
    def estimates(self) -> Floats:
        return self.run.fit.estimates

    @property
    def status(self) -> str | None:
        return self.run.status

    @property
    def steps(self) -> int:
        return self.run.step


def read_table(path: str | Path, **options: Any) -> Table:
    return open_file(Path(path), ReadOptions(**options)).project.table


def fit(table: Table, **options: Any) -> Analysis:
    return _analyse(table, None, options)


def descend(table: Table, **options: Any) -> Descent:
    settings = DescentSettings(**options_for(DescentSettings, options))
    analysis = fit(table, **{name: value for name, value in options.items() if not hasattr(settings, name)})
    return _descent(analysis, settings)


def requested_descent(opened: Opened, options: dict[str, Any]) -> Descent:
    settings = replace(opened.project.descent, **options_for(DescentSettings, options))
    return _descent(_requested_analysis(opened, options)[0], settings)


def _descent(analysis: Analysis, settings: DescentSettings) -> Descent:
    run, costs, held_out_costs = _begin(analysis, settings), [], []
    for reached, steps in run.to_the_end():
        run = reached
        costs.append(steps.costs)
        if analysis.held_out and len(analysis.held_out.rows):
            held_out_costs.append(analysis.held_out.costs(run.objective.coefficients(steps.thetas)))
    return Descent(run, np.concatenate(costs), np.concatenate(held_out_costs) if held_out_costs else None)


def opened_with(options: dict[str, Any]) -> Opened:
    reading = ReadOptions(**options_for(ReadOptions, options))
    if is_project(options["file"]) and reading != (second_options(options) if "predict" in options else ReadOptions()):
        message = with_options(
            _("A project's table is already read. Options for reading (--text, --sheet) are for data files.")
        )
        raise Refusal("already_read", message)
    return in_requested_shape(open_file(options["file"], reading), options)


def in_requested_shape(opened: Opened, options: dict[str, Any]) -> Opened:
    if how := options.get("reshape"):
        from engine.project.reshape_edits import reshaped_on_opening  # noqa: PLC0415 - 4 ms of the launch

        opened = reshaped_on_opening(opened, how, options.get("date_order"))
    if len(options.get("time", ())) > 1 or any(map(options.get, ("filter", "every", "sum", "average"))):
        from engine.project.time_options import in_requested_periods  # noqa: PLC0415 - 9 ms of the launch

        opened = in_requested_periods(opened, options)
    return opened


def requested_history(opened: Opened, analysis: Analysis, options: dict[str, Any]) -> RunHistory:
    """A whole descent with its history."""
    history = RunHistory(_begin(analysis, replace(opened.project.descent, **options_for(DescentSettings, options))))
    for run, steps in history.run.to_the_end():
        history.record(run, steps)
    return history


def requested_outcome(opened: Opened, options: dict[str, Any]) -> Outcome:
    """A project's own model and settings hold wherever the options are silent."""
    project, (analysis, offer) = opened.project, _requested_analysis(opened, options)
    earlier = [_earlier_model(opened, options, formula) for formula in options.get("earlier_formulas", ())]
    run, comparison, pinned = None, None, (*project.pinned, *earlier)
    if options.get("method", "exact") != "exact":
        run = _begin(analysis, replace(project.descent, **options_for(DescentSettings, options))).ended()
    if which := options.get("compare"):
        comparison = compare_rivals(which, analysis, pinned, options.get("folds", FOLDS))
    elif "folds" in options:
        raise Refusal("no_comparison", with_options(_("--folds needs --compare.")))
    if options.get("path") and analysis.spec.penalty == "none":
        raise Refusal("no_penalty", with_options(_("A coefficient path needs --penalty ridge or lasso.")))
    extras = options.get("diagnostics", False), options.get("path", False)
    paper = pinned_table(analysis, pinned) if earlier or which == "pinned" or "paper" in options else None
    outcome = Outcome(analysis, run, opened.problems, comparison, *extras, second=project.second, paper=paper)
    outcome = replace(outcome, features_named=not offer and ("formula" in options or "features" in options))
    if "threshold" in options and analysis.spec.family != "logistic":
        raise Refusal("no_threshold", with_options(_("--threshold needs a target of yes or no.")))
    outcome = replace(outcome, offer=offer, threshold=options.get("threshold", project.threshold))
    outcome = replace(outcome, generator=project.generator, bootstrap=options.get("bootstrap", project.bootstrap))
    if options.get("bootstrap"):  # One that a project asks for becomes a note instead.
        check_bootstrap(analysis.spec, analysis.fit)
    if options.get("learning_curve"):
        precompute(analysis, "learning_curve")  # It may be refused.
        outcome = replace(outcome, with_learning_curve=True)
    if "predict" not in options:
        if "predict_sheet" in options:
            raise Refusal("bad_option", with_options(_("--predict-sheet needs --predict.")))
        if "solve" in options:
            return predicting(outcome, project.second, options)
        for problem in analysis.series.problems if analysis.series and not project.second else ():
            if problem.code == "future_values":
                raise Refusal.of(problem)
        return outcome
    return predicting(outcome, _file_to_predict(opened, analysis.table, options), options)


def _file_to_predict(opened: Opened, table: Table, options: dict[str, Any]) -> SecondFile:
    given = replace(second_options(options), sheet=options.get("predict_sheet"))
    return open_second_file(Path(options["predict"]), table, given, opened)


def save_predictions(opened: Opened, outcome: Outcome, path: Path) -> None:
    opened.check_export(path, outcome.second)
    write_predictions(outcome.requested_predictions(), path)


def save_paper_table(opened: Opened, outcome: Outcome, path: Path) -> None:
    assert outcome.paper is not None
    opened.check_export(path, outcome.second)
    save_table(outcome.paper, path)


def requested_generator(options: dict[str, Any]) -> Generator:
    given = options_for(Generator, options)
    if "slopes" in given:
        given["slopes"] = tuple(given["slopes"])
    try:
        return replace(usual_generator(options.get("family", "linear")), **given)
    except ValueError as error:
        raise Refusal("bad_generator", str(error)) from error


def save_generated(options: dict[str, Any]) -> Generator:
    """Never over another file, as `FILE` is the data to read in every other command."""
    generator, path = requested_generator(options), options["file"]
    if path.exists():
        raise Refusal("not_saved", _("“{name}” exists already. Choose a new name.").format(name=path.name))
    if is_project(path):
        save_project(path, made_up_project(generator))
    else:
        (write_csv if path.suffix.lower() == ".csv" else write_xlsx)(generator.table().columns, path)
    return generator


def second_options(options: dict[str, Any]) -> ReadOptions:
    """The reading options that also hold for a second file."""
    return ReadOptions(decimal=options.get("decimal"), date_order=options.get("date_order"))


def predicting(outcome: Outcome, second: SecondFile | None, options: dict[str, Any]) -> Outcome:
    """Without a second file, the table's own rows are solved."""
    solve = outcome.analysis.table.named(options["solve"]).id if options.get("solve") is not None else None
    outcome = replace(outcome, second=second and replace(second, solve=solve), solve=None if second else solve)
    outcome.requested_predictions()
    return outcome


def options_for(kind: type[Any], options: dict[str, Any]) -> dict[str, Any]:
    """Those of the options that are fields of a dataclass."""
    return {field.name: options[field.name] for field in fields(kind) if field.name in options}


def _requested_analysis(opened: Opened, options: dict[str, Any]) -> tuple[Analysis, Offer | None]:
    insist, bar = options.get("insist", []), options.get("bar", [])
    if (insist or bar) and not options.get("suggest"):
        raise Refusal("no_search", with_options(_("--insist and --bar are only for --suggest.")))
    wanted = {name: options[name] for name in signature(requested_model).parameters if name in options}
    if "time" in wanted:
        wanted["time"] = wanted["time"][0] if len(wanted["time"]) == 1 else opened.project.table.names[0]
    project = replace(opened.project, model=None) if opened.reading else opened.project
    for name in options.get("merge_levels", ()):
        project = MergeLevels(project.table.named(name).id).apply(project)[0]
    if marked := [project.table.named(name) for name in dict.fromkeys(options.get("blank_as_no", ()))]:
        project = _with_blank_as_no(project, marked, wanted)
    if "solve" in options and project.model is None and not {"features", "formula", "time"} & {*wanted}:
        wanted |= _solving_for(project.table, options["solve"], wanted)
    project = _holding_out(project, wanted, options)
    if options.get("suggest") and "predict" in options:  # The search passes over categories whose levels are new there.
        project = replace(project, second=_file_to_predict(opened, project.table, options))
    try:
        if options.get("suggest"):
            from engine.analysis.suggestion.requested import requested_offer  # noqa: PLC0415 - 17 ms of the launch

            spec, offer = requested_offer(project, wanted, insist, bar)
            return analyse(project.table, spec), offer
        return _analyse(project.table, project.model, wanted), None
    except Refusal as refusal:
        # Rows that reading excluded, or codes that it made text, are then the likely cause.
        causes = ("ragged_rows", "only_labels") if refusal.problem.code == "no_target" else ("ragged_rows",)
        if cause := next((problem for problem in opened.problems if problem.code in causes), None):
            raise Refusal(refusal.problem.code, f"{refusal} {cause.message}", cause.columns) from refusal
        raise


def _earlier_model(opened: Opened, options: dict[str, Any], formula: str) -> ModelSpec:
    """It takes the same options as the last formula, but for the search."""
    own = options | {"formula": formula, "suggest": False, "insist": [], "bar": []}
    try:
        return _requested_analysis(opened, own)[0].spec
    except Refusal as refusal:
        raise Refusal.of(replace(refusal.problem, message=f"{formula}: {refusal}")) from refusal


def _solving_for(table: Table, solve: str, wanted: dict[str, Any]) -> dict[str, Any]:
    """The column is a feature, even if the default model passes over it, or has it as the target of one feature."""
    roles = {role: wanted.get(role) for role in ("target", "weights", "exposure", "cluster")}
    spec, column = choose_model(table, **roles), table.named(solve).id
    features = [table.column(feature).name for feature in spec.feature_columns]
    if spec.target == column:
        return {"target": features[0], "features": [solve]} if len(features) == 1 and not roles["target"] else {}
    return {} if column in (*spec.feature_columns, spec.weights, spec.exposure) else {"features": [*features, solve]}


def _holding_out(project: Project, wanted: dict[str, Any], options: dict[str, Any]) -> Project:
    if "hold_out" not in options:
        if "hold_out_by" in options:
            raise Refusal("no_hold_out", with_options(_("--hold-out-by needs --hold-out.")))
        return project
    table = project.table.holding_out(None)
    target = requested_model(table, project.model, **wanted).target
    way = options.get("hold_out_by", "random"), options.get("seed", 0)
    return replace(project, table=table.holding_out(rows_to_hold_out(table, target, options["hold_out"], *way)))


def _with_blank_as_no(project: Project, marked: list[Column], wanted: dict[str, Any]) -> Project:
    """The model is settled first, as a last column of ones and zeros would become its target."""
    spec = project.model or choose_model(
        project.table, *map(wanted.get, ("target", "features", "weights", "exposure", "cluster", "time"))
    )
    for column in marked:
        if not only_mark(column):
            message = _("“{name}” is not a column of one mark, such as x, and blanks.")
            raise Refusal("not_marks", message.format(name=column.name), (column.name,))
        project = ReadBlankAsNo(column.id).apply(project)[0]
        spec = spec if column.id in spec.columns else spec.adding(column.id)
    return replace(project, model=spec)


def _analyse(table: Table, saved: ModelSpec | None, options: dict[str, Any]) -> Analysis:
    return analyse(table, requested_model(table, saved, **options))


def _begin(analysis: Analysis, settings: DescentSettings) -> Run:
    return Run.begin(analysis.objective(settings.scaling), settings)

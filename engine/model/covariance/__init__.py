"""The kinds of standard error. To add one, write its class, name it in `spec.Errors`, and pick it here."""

from engine.data.table import Table
from engine.model.covariance.groups import Groups, periods_of
from engine.model.covariance.kinds import HC1, HC3, Classic, Clustered, Covariance, NeweyWest, usual_lags
from engine.model.design import Design
from engine.model.spec import ModelSpec


def estimator_for(table: Table, design: Design, spec: ModelSpec) -> Covariance:
    if spec.cluster is not None:
        return Clustered(Groups.of(table.column(spec.cluster), design.rows))
    if spec.errors == "newey-west":
        dates = periods_of(table, design)
        count = dates.count if dates else len(design.rows)
        return NeweyWest(usual_lags(count) if spec.lags is None else spec.lags, count, dates)
    return {"classic": Classic, "hc1": HC1, "hc3": HC3}[spec.errors]()

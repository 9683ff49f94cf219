"""Any sequence of edits undoes to the start, and the history holds only what changed."""

import gc
import weakref

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.clipboard.copy import Area
from engine.data.clipboard.paste import Copied
from engine.data.computed_columns import recomputed
from engine.data.formula.syntax import reference
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.problems import Refusal
from engine.project import cell_edits, shape_edits
from engine.project.edits import DeleteColumn, DeleteRows, SetExcluded
from engine.project.precomputed_edit import PrecomputedEdit
from engine.project.project import Project

TABLE = Table.from_columns({"x": [3, 1, np.nan, 2], "city": ["a", "b", "", "a"], "y": [1.5, 2, 3, 4]})
CELLS = st.sampled_from(["", "1", "2.50", "1,234", "2,5", "abc", "=1+1", "2024-01-31", "1/2/2024", "東京", "007"])
NAMES = st.sampled_from(["x", "y", "floor area", "面積", "if", "a]", ""])
FORMULAS = st.sampled_from(["log({})", "{} + {}", "not{}>1", '{} == "a"', "missing({})", "{}", "7", ""])


def state(project):
    table = project.table
    columns = [
        (c.id, c.name, c.kind, c.convention, c.role, c.doubt, c.formula, repr(c.values.tolist()), c.texts().to_list())
        for c in table.columns
    ]
    return columns, list(table.row_ids), list(table.excluded), list(table.active), table.filter, project.model


def any_edit(draw, project):
    table = project.table
    if not (len(table) and table.columns):
        return cell_edits.paste_copied(Project(table), Area(np.array([0]), [0]), Copied(b"p\tq\n1\t2\n3\t5\n"))[0]
    columns, places = st.sampled_from(table.columns), st.integers(0, len(table.columns) - 1)
    rows = np.array(sorted(draw(st.sets(st.integers(0, len(table) - 1), min_size=1))))
    column, area = draw(columns), Area(rows, [draw(places)])
    blocks = st.lists(st.lists(CELLS, min_size=1, max_size=3).map("\t".join), min_size=1, max_size=3).map("\n".join)

    def formula():
        return draw(FORMULAS).format(f" {reference(draw(columns).name)}", reference(draw(columns).name))

    makers = [
        lambda: cell_edits.type_cell(column, rows[0], draw(CELLS)),
        lambda: cell_edits.paste_copied(Project(table), area, Copied(draw(blocks).encode()))[0],
        lambda: cell_edits.paste(table, area, [column.take(rows)]),
        lambda: cell_edits.clear(table, [area]),
        lambda: cell_edits.fill_down(table, [area]),
        lambda: shape_edits.add_rows(table, draw(st.integers(0, len(table))), 2),
        lambda: shape_edits.keeping_model(project, shape_edits.add_column(table, draw(places))),
        lambda: shape_edits.rename(table, column, draw(NAMES)),
        lambda: shape_edits.retype(column, draw(st.sampled_from(["number", "date", "text"]))),
        lambda: shape_edits.sort(column, draw(st.booleans())),
        lambda: shape_edits.compute(table, None, draw(NAMES), formula()),
        lambda: shape_edits.compute(table, column, draw(NAMES), formula()),
        lambda: shape_edits.keep_only(table, formula()),
        lambda: DeleteRows(rows),
        lambda: DeleteColumn(column.id),
        lambda: SetExcluded(rows, draw(st.booleans())),
    ]
    return makers[draw(st.integers(0, len(makers) - 1))]()


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.data())
def test_any_edits_undo_to_the_start_and_redo_to_the_end(data):
    project = Project(TABLE, data.draw(st.sampled_from([None, ModelSpec(2, (Feature(0),))])))
    states, inverses, redoes = [state(project)], [], []
    for _ in range(data.draw(st.integers(1, 12))):
        try:
            precomputed = PrecomputedEdit(any_edit(data.draw, project), project)
        except Refusal:
            continue
        project, inverse = precomputed.edit.apply(project)
        states.append(state(project))
        inverses.append(inverse)
        assert state(Project(recomputed(project.table), project.model)) == states[-1]
        assert len(set(project.table.names)) == len(project.table.columns)
    for inverse, expected in zip(inverses[::-1], states[-2::-1], strict=True):
        project, redo = inverse.apply(project)
        redoes.append(redo)
        assert state(project) == expected
    for redo, expected in zip(redoes[::-1], states[1:], strict=True):
        project, _inverse = redo.apply(project)
        assert state(project) == expected


def test_the_history_keeps_no_old_columns_alive():
    project, history, old = Project(Table.from_columns({"x": np.arange(100.0)})), [], []
    for make in (
        lambda table: shape_edits.rename(table, table.columns[0], "z"),
        lambda table: cell_edits.type_cell(table.columns[0], 5, "1"),
        lambda table: shape_edits.sort(table.columns[0], True),
        lambda table: DeleteRows(np.array([3])),
        lambda table: shape_edits.add_rows(table, 0),
    ):
        old.append(weakref.ref(project.table.columns[0].values))
        project, inverse = PrecomputedEdit(make(project.table), project).edit.apply(project)
        history.append(inverse)
    gc.collect()
    assert [values() for values in old] == [None] * 5

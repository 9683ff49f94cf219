"""A column is matched to a file's by the name that the source has for it now."""

from engine.data.calendar.questions import Total
from engine.data.write.files import write_csv
from engine.project.edits import DeleteColumn
from engine.project.open import open_file, open_second_file
from engine.project.reload import reloaded
from engine.project.second_file import counterpart
from engine.project.shape_edits import add_column, rename
from engine.project.total_edits import total
from engine.project.write_back import confirm_saved, write_back

DAYS = "day,a,b\n" + "".join(f"2024-01-{day:02},{day},{100 + day}\n" for day in range(1, 29))


def opened_days(tmp_path):
    (path := tmp_path / "days.csv").write_text(DAYS, encoding="utf-8")
    return open_file(path)


def swapped_and_saved(tmp_path):
    """With the edits that undo the swap."""
    opened, undoing = opened_days(tmp_path), []
    project = opened.project
    for index, name in [(1, "t"), (2, "a"), (1, "b")]:
        project, undo = rename(project.table, project.table.columns[index], name).apply(project)
        undoing.insert(0, undo)
    return write_back(project, opened), undoing


def test_a_second_file_is_matched_by_the_saved_names_even_after_undo(tmp_path):
    saved, undoing = swapped_and_saved(tmp_path)
    project = saved.project
    for edits in ([], undoing):
        for edit in edits:
            project = edit.apply(project)[0]
        table = project.table
        assert counterpart(table, open_second_file(saved.path, table).table, table.columns[1]).values[0] == 1


def test_totals_are_reloaded_by_the_saved_names(tmp_path):
    saved = swapped_and_saved(tmp_path)[0]
    project = total(saved.project, Total(0, "week"))[0].apply(saved.project)[0]
    assert reloaded(project, saved.source)[0].table.named("b").values.tolist() == [28, 77, 126, 175]


def test_reload_does_not_fill_an_added_column_with_a_deleted_one(tmp_path):
    opened = opened_days(tmp_path)
    project = DeleteColumn(2).apply(opened.project)[0]
    project = add_column(project.table, 2).apply(project)[0]
    assert reloaded(project, opened.source)[0].table.names == ["day", "a", "b"]


def test_reload_keeps_the_names_and_model_of_a_table_saved_without_a_header(tmp_path):
    project, path = opened_days(tmp_path).project, tmp_path / "bare.csv"
    write_csv(project.table.columns, path, header=False)
    saved = confirm_saved(project, path, header=False)
    again = reloaded(saved.project, saved.source)[0]
    assert (again.table.names, again.model) == (["day", "a", "b"], project.model)


def test_a_column_that_reload_had_to_rename_is_found_in_a_second_file(tmp_path):
    opened = opened_days(tmp_path)
    project = DeleteColumn(2).apply(opened.project)[0]
    project = rename(project.table, project.table.columns[1], "b").apply(project)[0]
    table = reloaded(project, opened.source)[0].table
    assert [counterpart(table, opened.project.table, table.named(name)).name for name in ("b", "b′")] == ["a", "b"]

import numpy as np
from PySide6.QtCore import QPointF, Qt
from pytest import approx


def test_the_confusion_table_follows_a_typed_or_dragged_threshold(start, tmp_path):
    """Made up: of ten rows each, 2, 5 and 8 are yes, which are then the fitted probabilities."""
    rows = (f"{x},{int(k < count)}" for x, count in enumerate((2, 5, 8)) for k in np.arange(10) * 3 % 10)
    (path := tmp_path / "passed.csv").write_text("\n".join(["hours,passed", *rows]))
    user = start(path)
    document, view = user.window.document, user.window.views.open("diagnostics").classification
    user.wait()
    analysis = user.window.session.snapshot.current

    def counts():
        return [row[1:] for row in view.counts.view.tables.table.rows]

    assert counts() == [[13, 2], [7, 8]]
    user.type_into_field(view.field, "0.1")
    assert (counts(), document.project.threshold, document.modified) == ([[15, 0], [15, 0]], 0.1, True)
    assert not document.is_plain_data
    user.type_into_field(view.field, "7")
    assert document.project.threshold == 0.1

    roc = view.plots.plots[1]
    place = roc.mapFromScene(roc.view.mapViewToScene(QPointF(0.15, 0.55)))
    user.qtbot.mouseClick(roc.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert (counts(), document.project.threshold, view.slider.value()) == ([[8, 7], [2, 13]], 0.8, 80)
    assert np.ravel(roc.dots.getData()) == approx([2 / 15, 8 / 15])
    user.trigger("undo")
    assert (counts(), view.field.text()) == ([[15, 0], [15, 0]], "0.1")
    assert user.window.session.snapshot.current is analysis


def test_the_headline_follows_the_threshold(start, tmp_path):
    """Made up: of ten rows each, 1, 4 and 7 are yes. At 0.5, 22 of the 30 are right, and at 0.05 only the 12 yeses."""
    rows = (f"{x},{int(k < count)}" for x, count in enumerate((1, 4, 7)) for k in range(10))
    (path := tmp_path / "passed.csv").write_text("\n".join(["hours,passed", *rows]))
    user = start(path)
    view, headline = user.window.views.open("diagnostics").classification, user.window.model.summary.error
    user.wait()
    assert "73.3%" in headline.text()
    user.type_into_field(view.field, "0.05")
    assert "40.0%" in headline.text()
    assert "at least 0.05" in headline.explanation

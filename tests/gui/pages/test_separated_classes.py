import pytest

from engine.project.edits import SetThreshold


@pytest.fixture
def user(start, tmp_path):
    """Made up: all who study over four hours pass. The last row is to be forecast."""
    rows = (f"{hours},{'yes' if hours > 4 else 'no'}" for hours in range(1, 9))
    (path := tmp_path / "passed.csv").write_text("\n".join(["hours,passed", *rows, "4.7,"]))
    user = start(path)
    user.wait()
    return user


def test_the_points_show_and_ridge_gives_a_short_descent_and_forecasts_at_the_threshold(user):
    window = user.window
    scene = window.findChild(object, "scene")
    assert scene.content.only_points
    assert scene.content.picture.points.rows.tolist() == list(range(8))
    assert not window.model.more.brief.isVisible()

    user.press_button("Use ridge")
    user.wait()
    run = window.playback.timeline.run
    assert (run.status, run.step < 100, scene.content.only_points) == ("converged", True, False)
    assert (window.model.more.brief.isVisible(), window.model.more.brief.text()) == (True, "ridge 0.12")

    cells = user.grid.model()
    assert [cells.index(row, 4).data() for row in (3, 4, 8)] == ["no", "yes", "yes"]
    window.document.apply(SetThreshold(0.8), "")
    assert [cells.index(row, 4).data() for row in (4, 7, 8)] == ["no", "yes", "no"]


def test_the_threshold_waits_for_the_findings_above_it(user):
    user.press_button("Use ridge")
    user.wait()
    user.window.model.checks.problems = None
    page = user.window.views.open("diagnostics")
    page.lane.wait()
    assert not page.classification.isVisible()
    user.window.model.checks._start()
    user.wait()
    assert page.classification.isVisible()
    assert page.findings.problems


def test_five_features_stay_in_sight_with_options_and_coefficients_open(start, tmp_path):
    rows = (",".join(str((row + 2) ** (k + 1) % 101) for k in range(14)) for row in range(40))
    (path := tmp_path / "wide.csv").write_text("\n".join([",".join("abcdefghijklmn"), *rows]))
    user = start(path)
    user.window.resize(1366, 768)
    user.window.playback.pause()
    user.wait()
    panel = user.window.model
    for part in (panel.more, panel.estimates):
        user.click(part.heading)
    features = panel.variables.features
    user.qtbot.wait(100)
    assert features.height() >= features.height_of(5)


def test_separated_counts_are_drawn_as_they_are(start, tmp_path):
    """Made up: a shut shop sells nothing. The third feature has no axis, which must not move the points."""
    counts = [0 if day % 4 == 0 else 2 + day * day % 7 for day in range(16)]
    rows = (f"{day % 5},{day * 7 % 11},{int(day % 4 == 0)},{count}" for day, count in enumerate(counts))
    (path := tmp_path / "sold.csv").write_text("\n".join(["staff,rain,shut,sold", *rows]))
    user = start(path)
    user.window.document.change_model(family="poisson")
    user.wait()
    content = user.window.scene.view.content
    assert "Separation" in user.notices() and content.only_points
    assert content.picture.axes[-1].from_box(content.places(content.picture.points)[:, 2]) == pytest.approx(counts)

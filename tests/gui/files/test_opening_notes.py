"""What the bar says about a file that was just opened, as the user goes on to change the model."""

import pytest

from engine.project.edits import DeleteColumn


@pytest.fixture
def standards(user, tmp_path):
    """Made up. The last rows lack the concentration, which therefore is the default target."""
    (path := tmp_path / "standards.csv").write_text("conc,signal\n0,0.1\n1,2.2\n2,3.9\n3,6.1\n4,8.3\n,3.3\n,5.2\n")
    user.open(path)
    assert "Use as a Calibration" in user.window.bar.buttons
    return user


def test_no_calibration_is_offered_on_a_deleted_column(standards):
    window = standards.window
    window.document.apply(DeleteColumn(window.document.table.named("signal").id), "Delete")
    standards.wait()
    assert window.bar.isHidden() or "Use as a Calibration" not in window.bar.buttons


def test_another_target_leaves_a_later_message_in_the_bar(standards):
    window = standards.window
    window.bar.say("The disk is full.", "error")
    standards.choose(window.model.variables.target, "signal")
    standards.wait()
    assert window.bar.isVisible() and window.bar.message.text() == "The disk is full."

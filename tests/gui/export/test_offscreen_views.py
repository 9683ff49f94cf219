"""The views that draw the pictures of reports and animations."""

from gui.export.offscreen_views import offscreen_views


def test_each_frame_has_its_own_steps_however_quickly_they_follow(user):
    snapshot, dots = user.window.session.snapshot, []
    last = snapshot.timeline.last_step
    with offscreen_views(snapshot.analysis, snapshot.timeline, {}) as views:
        for step in (1, 2, 3):
            views.show_timeline(views.timeline.copy(until=step))
            dots.append(len(views._cost.dots.points()))
    assert dots == [2, 3, 4]
    assert snapshot.timeline.last_step == last > 3

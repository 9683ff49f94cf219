"""What a class sees in the scene and the cost plot."""

import numpy as np

from engine.scene.settings import FROM_THE_TOP
from resources import FOLDER
from tests.gui.scene.test_dragging import Hand


def test_from_above_the_sides_of_a_boundary_are_blue_and_red(start):
    hand = Hand(start(FOLDER / "samples" / "made_up_exam_passes.csv"))
    hand.wait()
    hand.view.set_pose(FROM_THE_TOP)
    hand.wait()
    image = hand.view.grab().toImage()
    no, yes = (image.pixelColor(hand.screen([side * 0.87, side * 0.87, 0])) for side in (-1, 1))
    assert 185 < no.hue() < 225 and min(yes.hue(), 360 - yes.hue()) < 12
    assert min(no.saturation(), yes.saturation()) > 20


def test_a_guess_at_drawn_points_is_scored_and_plotted(start):
    user = start()
    hand, window = Hand(user), user.window
    window.opening.new()
    for point in ((1, 2), (3, 4), (5, 4), (8, 9)):
        hand.wait()
        window.scene.draw.add(np.array([point[0] / 5 - 1, 0, point[1] / 5 - 1]))
    hand.wait()
    assert len(window.playback.timeline.earlier) > 1
    assert window.cost.canvas.view.viewRange()[1][0] > -3  # The first two points cost nothing but rounding error.
    hand.click(hand.spot(5, 4))
    window.hide_answer.trigger()
    hand.wait()
    text = window.scene.notice.text()
    assert text.startswith(f"RMSE {np.std([2, 4, 4, 9]):.4g}. Row 3: leverage")

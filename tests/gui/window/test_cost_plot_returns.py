"""Starting descent shows the cost plot, whatever had put it away."""


def test_a_race_turns_the_cost_plot_on(user):
    user.window.lesson.controls.set_switches({"cost_plot": False})
    user.window.views.open("race")
    user.wait()
    assert not user.window.cost.isVisible()
    user.press_button("Scalings")
    assert user.window.cost.isVisible()


def test_descent_and_samples_take_turns_in_their_pane(user):
    user.trigger("make_up_data")
    user.wait()
    for command, descending in (("sample_again", False), ("run", True), ("sample_again", False)):
        user.trigger(command)
        user.wait()
        assert user.window.cost.isVisible() == descending != user.window.sampler.plots.isVisible()
    assert user.window.sampling.count == 2

import numpy as np

from tests.gui.panels.test_model_terms import formula, pick_by_keyboard


def test_a_date_s_menu_adds_seasons_and_takes_the_trend_away(start, tmp_path):
    rows = (f"{np.datetime64('2024-01-01') + day},{day + day % 7 * 3 + day % 4}\n" for day in range(70))
    (path := tmp_path / "a.csv").write_text("date,y\n" + "".join(rows))
    user = start(path)
    user.wait()
    user.press_button("Forecast over time")
    user.wait()
    assert formula(user) == "y ~ date"
    for entries in (
        ["Season", "Weekday"],
        ["Season", "Month"],
        ["Reference level: weekday(date)", "Sun"],
    ):
        pick_by_keyboard(user, 0, *entries)
    assert formula(user) == 'y ~ date + weekday(date, ref="Sun") + month(date)'
    pick_by_keyboard(user, 0, "Seasons only")
    pick_by_keyboard(user, 0, "Season", "Month")
    assert formula(user) == 'y ~ weekday(date, ref="Sun")'

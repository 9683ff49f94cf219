"""Made-up receipts. Expected totals come from pandas."""

import numpy as np
import pandas as pd
import pytest

from engine.data.calendar.questions import Total
from engine.data.calendar.recognise import calendar_of
from engine.data.column import Column
from engine.from_options import opened_with, requested_outcome
from engine.problems import Refusal
from engine.project.archive import load_project, save_project
from engine.project.edits import InsertColumn, edit_for
from engine.project.reload import reloaded
from engine.project.reshape_edits import rearranging_notes
from engine.project.total_edits import total
from engine.project.write_back import write_back


def receipts(first, last, a_day=12, **more):
    random = np.random.default_rng(0)
    days = pd.date_range(first, last)
    days = days[days.day_of_week < 6]
    sold = days.repeat(random.poisson(a_day, len(days)))
    return pd.DataFrame({"sold": sold, **more, "amount": random.integers(100, 900, len(sold))})


@pytest.fixture
def opened(tmp_path):
    def open_frame(frame, **options):
        frame.to_csv(tmp_path / "till.csv", index=False)
        return opened_with({"file": tmp_path / "till.csv", **options})

    return open_frame


def totals(opened, frame, every, **options):
    table = opened(frame, time=["sold"], every=every, **options).project.table
    return table, rearranging_notes(table)[-1]


@pytest.mark.parametrize(("every", "rule"), [("week", "W-SUN"), ("month", "MS"), ("quarter", "QS")])
def test_unfinished_ends_are_left_out(opened, every, rule):
    frame = receipts("2023-01-18", "2024-02-13")
    table, note = totals(opened, frame.sample(frac=1, random_state=0), every)
    expected = frame.resample(rule, on="sold").amount
    assert table.named("amount").values.tolist() == expected.sum().tolist()[1:-1]
    assert table.named("count").values.tolist() == expected.count().tolist()[1:-1]
    assert "unfinished" in note


def test_a_month_that_ends_on_a_closed_day_or_in_the_yearly_break_is_whole(opened):
    assert len(totals(opened, receipts("2024-01-01", "2024-03-30"), "month")[0]) == 3
    frame = receipts("2022-01-01", "2023-12-31")
    day = frame.sold.dt.day_of_year
    assert len(totals(opened, frame[(day > 3) & (day < 363)], "month")[0]) == 24


def test_a_last_day_that_stops_at_noon_is_unfinished(opened):
    hours = pd.date_range("2024-01-01 09:00", "2024-01-20 12:00", freq="h")
    table, note = totals(
        opened, pd.DataFrame({"sold": hours[(hours.hour > 8) & (hours.hour < 19)], "amount": 5}), "day"
    )
    assert table.named("amount").values.tolist() == [50] * 19
    assert "2024-01-20" in note


def test_prices_and_flags_are_averaged_and_ids_left_out(opened):
    frame = pd.DataFrame({"sold": pd.date_range("2024-01-01", periods=28).repeat(2), "receipt no": range(56)})
    frame = frame.assign(単価=[100, 300] * 28, promo=([1, 1] + [0] * 12) * 4, units=[1, 2] * 28)
    table, note = totals(opened, frame, "week")
    assert table.names == ["sold", "単価", "promo", "units"]
    assert [column.values[0] for column in table.columns[1:]] == pytest.approx([200, 1 / 7, 21])
    assert "Summed: “units”. Averaged: “単価”, “promo”." in note
    assert totals(opened, frame, "week", sum=["単価"])[0].named("単価").values[0] == 2800
    assert (
        totals(opened, frame[["sold", "単価"]].rename(columns={"単価": "price"}), "week")[0].named("price").values[0]
        == 2800
    )


def test_an_empty_day_is_a_gap_in_a_busy_shop_and_zero_in_a_quiet_one(opened):
    busy = receipts("2024-01-01", "2024-03-30")
    table, note = totals(opened, busy[busy.sold != "2024-02-14"], "day")
    assert len(table) == 77 and "gaps, not zeros: 1 day" in note
    quiet = receipts("2024-01-01", "2024-06-29", a_day=1.5)
    expected = quiet.resample("D", on="sold").amount.sum()
    table = totals(opened, quiet, "day")[0]
    assert table.named("amount").values.tolist() == expected[expected.index.day_of_week < 6].tolist()


def test_a_month_whose_sales_stop_beside_planned_days_is_to_be_forecast(opened):
    frame = pd.DataFrame({"sold": pd.date_range("2024-01-01", "2024-04-30"), "ads": 2})
    table = totals(opened, frame.assign(amount=np.where(frame.sold < "2024-03-10", 3, np.nan)), "month")[0]
    np.testing.assert_equal(table.named("amount").values, [93, 87, np.nan, np.nan])
    assert table.named("ads").values.tolist() == [62, 58, 62, 60]


def test_shops_are_totalled_or_one_is_taken(opened):
    months = pd.date_range("2023-01-31", periods=8, freq="ME").repeat(2)
    project = opened(pd.DataFrame({"sold": months, "site": ['"A"', "B"] * 8, "amount": range(16)})[:-1]).project
    with pytest.raises(Refusal, match=r"“sold”.*“site”") as refusal:
        calendar_of(project.table, 0, project.table.active)
    both, first, _second = refusal.value.problem.remedies
    table = total(project, both.change)[0].apply(project)[0].table
    assert table.named("amount").values.tolist() == [1, 5, 9, 13, 17, 21, 25]
    assert table.columns[0].text(1) == "2023-02-28"
    assert np.flatnonzero(edit_for(first).apply(project)[0].table.active).tolist() == list(range(0, 15, 2))


def test_undo_brings_the_receipts_back_and_save_leaves_them_alone(opened):
    origin = opened(receipts("2024-01-01", "2024-03-31"))
    project, undo = total(origin.project, Total(0, "month"))[0].apply(origin.project)
    assert undo.apply(project)[0] == origin.project
    before = origin.path.read_bytes()
    with pytest.raises(Refusal):
        write_back(project, origin)
    assert origin.path.read_bytes() == before


def test_a_saved_project_totals_the_longer_file_again_with_its_filter_and_formula(opened, tmp_path):
    frame = receipts("2024-01-01", "2024-06-29")
    frame.insert(1, "shop", np.resize(["A", "B"], len(frame)))
    origin = opened(frame[frame.sold < "2024-05-10"], filter='shop = "A"')
    project = origin.project
    double = Column(9, "double", np.zeros(len(project.table)), formula="2 * amount")
    project = InsertColumn(3, double).apply(project)[0]
    for every in ("day", "month"):
        project = total(project, Total(project.table.named("sold").id, every))[0].apply(project)[0]
    save_project(tmp_path / "till.planefit", project, origin.source)
    frame.to_csv(origin.path, index=False)
    saved = load_project(tmp_path / "till.planefit")
    again, source, _problems = reloaded(saved.project, saved.source)
    again = reloaded(again, source)[0]
    expected = frame[frame.shop == "A"].resample("MS", on="sold").amount.sum()
    assert again.table.named("double").values.tolist() == (2 * expected).tolist()
    assert again.model == project.model and again.table.names == project.table.names
    assert len(rearranging_notes(again.table)) == 2


def test_a_fiscal_year_and_a_month_are_joined_wherever_they_stand(opened):
    frame = pd.DataFrame({name: range(24) for name in "abcd"})
    frame = frame.assign(年度=["2022", *[""] * 11, "2023", *[""] * 11], 月=[*range(4, 13), 1, 2, 3] * 2, 売上=10)
    origin = opened(frame, time=["年度", "月"], every="quarter")
    for table in (origin.project.table, reloaded(origin.project, origin.source)[0].table):
        assert table.columns[0].listed() == list(pd.date_range("2022-04", periods=8, freq="QS").strftime("%Y-%m-%d"))
        assert table.named("売上").values.tolist() == [30] * 8


def test_a_last_month_dated_part_of_the_way_through_is_no_slump(opened):
    dates = [*pd.date_range("2022-01-31", periods=24, freq="ME"), pd.Timestamp("2024-01-09")]
    options = {"time": ["sold"], "periods": 2}
    origin = opened(pd.DataFrame({"sold": dates, "amount": [*np.resize([99, 101, 100, 102, 98], 24), 30]}), **options)
    outcome = requested_outcome(origin, options)
    assert "unfinished_period" in [problem.code for problem in outcome.problems]
    assert outcome.requested_predictions().found.values == pytest.approx([100, 100], abs=4)

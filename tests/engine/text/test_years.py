from engine.scene.shading import format_value
from engine.text.ticks import number_ticks


def test_years_have_no_thousands_mark_but_larger_scales_keep_theirs():
    assert number_ticks(1890, 2010, 3).labels == ("1900", "1950", "2000")
    assert number_ticks(0, 2015, 3).labels == ("0", "1000", "2000")
    assert number_ticks(0, 11_000, 3).labels == ("0", "5,000", "10,000")
    assert [format_value(value, "number", 12) for value in (1971, 25_000)] == ["1971", "25,000"]

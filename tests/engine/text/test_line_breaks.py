import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.text.line_breaks import wrapped


@pytest.mark.parametrize(
    ("text", "width", "lines"),
    [
        ("goes with Year.Built and half-bath", 18, ["goes with", "Year.Built and", "half-bath"]),
        ("他の条件が同じなら、「駅からの距離」が大きい。", 13, ["他の条件が同じなら、", "「駅からの距離」が大きい。"]),
        ("専有面積と管理費及び修繕積立金", 12, ["専有面積と管理費及び", "修繕積立金"]),
        ("2 + 最寄り駅からの距離", 8, ["2 +", "最寄り駅からの", "距離"]),
        ("advertising_spend_total", 20, ["advertising_spend_", "total"]),
        ("専有面積（平方メートル）", 9, ["専有面積", "（平方メートル）"]),
        ("abcdefg", 3, ["abc", "def", "g"]),
    ],
)
def test_a_word_is_broken_only_if_it_is_longer_than_the_line(text, width, lines):
    assert wrapped(text, width, len) == lines


@given(st.text("aB _.、。「」（）の面ー・"), st.integers(1, 12))
def test_nothing_but_spaces_is_lost(text, width):
    assert "".join(wrapped(text, width, len)).replace(" ", "") == text.replace(" ", "")

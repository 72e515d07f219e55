import numpy as np
import pytest

from tests.forecasting.series import forecast
from xlnn.errors import DataError, SettingError

NUMERALS = {"数": list("壹贰叁肆伍陆柒捌玖拾")}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hidden", [None, "lstm 128 sequence"])
def test_the_numerals_are_continued_by_an_lstm(hidden, seed):
    result = forecast(NUMERALS, horizon=5, start="壹贰叁", hidden=hidden, seed=seed)
    assert "".join(result.values) == "肆伍陆柒捌"
    assert result.rows()[1] == [4, "肆", None, None]
    assert result.sentences[0] == "壹贰叁 continues 肆伍陆柒捌."
    assert result.model.members[0].network.layers[0].kind == "lstm"


def test_a_start_may_be_of_any_length_or_missing():
    model = forecast(NUMERALS).model
    for start, expected in {
        "伍": "陆柒捌",
        "贰，叁": "肆伍陆",
        "壹 贰 叁 肆 伍": "陆柒捌",
        None: "壹贰叁",
    }.items():
        assert "".join(forecast(NUMERALS, model, start=start, horizon=3).values) == expected


def test_words_whose_next_one_depends_on_several_before():
    shifts = ["early", "early", "early", "late shift", "late shift", "off", "early", "off"]
    result = forecast({"shift": shifts * 12}, horizon=11)
    assert result.values == (shifts * 2)[:11]
    assert "it gave the next one for 100% of them" in result.sentences[1]
    again = forecast({"shift": shifts}, result.model, start="Early, late shift, late shift", horizon=3)
    assert again.values == ["off", "early", "off"]


def test_symbols_are_scored_on_ones_that_were_not_learned():
    tosses = np.random.default_rng(0).choice(list("abcd"), 300).tolist()
    share = forecast({"toss": tosses}, horizon=1).sentences[1].split(" for ")[1].split("%")[0]
    assert float(share) < 45


def test_yes_and_no_stay_in_the_users_words():
    assert forecast({"open": ["是", "是", "否"] * 6}, horizon=3).values == ["是", "是", "否"]


def test_a_start_makes_numbers_symbols():
    assert forecast({"digit": [3, 1, 4, 15, 9, 2, 6]}, start="4 15", horizon=3).values == [9, 2, 6]


def test_mistakes_are_named():
    with pytest.raises(SettingError, match=r'"佰" is not in column "数"\. Use its symbols'):
        forecast(NUMERALS, start="壹佰")
    with pytest.raises(DataError, match="has 3 symbols, but it needs 4 or more"):
        forecast({"s": list("abc")})

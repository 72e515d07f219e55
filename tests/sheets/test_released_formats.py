"""Workbooks that released versions saved, with the answers that they gave then. Never save one again."""

import datetime as dt
from pathlib import Path

import numpy as np
import pytest

import xlnn

FORMAT_1 = Path(__file__).with_name("released") / "format-1.xlsx"


def test_a_table_model_of_format_1():
    model = xlnn.load(FORMAT_1, "table")
    row = {"day": [dt.date(2024, 2, 3)], "面积": [None], "side": ["南"], "paid": ["yes"]}
    assert model.predict(row).tolist() == [[pytest.approx(99.191757), "small"]]
    assert model.predict_proba(row)[0] == pytest.approx([0.4223186, 0.5776814], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "inputs", "answer"), [("image", 40, [0.4468368, 0.5531632]), ("sequence", 12, [-0.0440342])]
)
def test_every_layer_kind_of_format_1(name, inputs, answer):
    row = np.linspace(-1, 1, inputs).tolist()
    assert xlnn.load(FORMAT_1, name).predict([row]).ravel() == pytest.approx(answer, abs=1e-5)


def test_a_forecasting_model_of_format_1():
    series = {"y": [10 + at / 2 + 3 * (at % 4) for at in range(40)]}
    assert xlnn.forecast(series, model=xlnn.load(FORMAT_1, "series")).values == pytest.approx([30, 33.5, 37])

"""The examples' data, each as a header row and then its rows. Real data is loaded from packages."""

import datetime as dt
from typing import Any

import numpy as np

Rows = list[list[Any]]


def _bundled(name: str, **options: bool) -> Any:
    from sklearn import datasets

    return getattr(datasets, f"load_{name}")(**options)


def _labelled(name: str, target: str) -> Rows:
    data = _bundled(name)
    labels = [str(data.target_names[index]) for index in data.target]
    return [
        [*data.feature_names, target],
        *([*row, label] for row, label in zip(data.data.tolist(), labels, strict=True)),
    ]


def iris() -> Rows:
    return _labelled("iris", "species")


def wine() -> Rows:
    return _labelled("wine", "cultivar")


def diabetes() -> Rows:
    data = _bundled("diabetes", scaled=False)
    header = ["age", "sex", "body mass index", "blood pressure", "cholesterol", "LDL", "HDL"]
    header += ["cholesterol / HDL", "log triglycerides", "blood sugar", "progression"]
    return [header, *np.column_stack([data.data, data.target]).tolist()]


def digits() -> Rows:
    data = _bundled("digits")
    header = [f"pixel {row}-{column}" for row in range(1, 9) for column in range(1, 9)]
    return [[*header, "digit"], *np.column_stack([data.data, data.target]).tolist()]


def carbon_dioxide() -> Rows:
    """Monthly means of the weekly readings, from the first year without gaps."""
    from statsmodels.datasets import co2

    months = co2.load().data["co2"]["1965":].resample("MS").mean().round(2)
    return [
        ["month", "CO2 (ppm)"],
        *([dt.date(day.year, day.month, 1), float(mean)] for day, mean in months.items()),
    ]


def xor() -> Rows:
    return [["a", "b", "a xor b"], *([a, b, a ^ b] for a in (0, 1) for b in (0, 1))]


def patterns() -> Rows:
    """Ten patterns of ten bits: the first n inputs are on, and only output n should be."""
    header = [f"{side} {at}" for side in ("in", "out") for at in range(1, 11)]
    return [header, *np.hstack([np.tri(10), np.eye(10)]).tolist()]


def numerals() -> Rows:
    return [["数字"], *([symbol] for symbol in "壹贰叁肆伍陆柒捌玖拾")]

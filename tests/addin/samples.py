"""Small tables whose right answers are known."""

import datetime as dt
import math

import numpy as np

_rng = np.random.default_rng(0)
LABELS = ["007", "1-2", "=x"]


def price(area, age):
    return 50 + 3 * area - 2 * age


HOUSES = [
    ["面积", "age", "price"],
    *([a, b, price(a, b)] for a, b in _rng.uniform([20, 0], [120, 40], (40, 2)).round(2).tolist()),
]
FRUIT = [
    ["width", "weight", "kind"],
    *(
        [round(at % 3 * 5 + _rng.normal(0, 0.4), 3), round(_rng.normal(), 3), LABELS[at % 3]]
        for at in range(60)
    ),
]
SALES = [
    ["month", "sales"],
    *(
        [dt.datetime(2018 + at // 12, at % 12 + 1, 1), 100 + at + 20 * math.sin(at * math.pi / 6)]
        for at in range(60)
    ),
]
# Settings that fit a straight line exactly, in no time.
LINE = '"none", {"optimizer","lm";"epochs",20}'


def write(book, title, rows, at="A1"):
    """Into the workbook's first sheet, as a user would type it."""
    sheet = book.sheets[0]
    sheet.name = title
    sheet[at].value = [["'" + cell if isinstance(cell, str) else cell for cell in row] for row in rows]
    sheet[at].select()
    return sheet


def set_up(excel, preset="Small", **settings):
    """Press New network's preset, then fill in settings on the setup sheet."""
    excel.press(preset)
    sheet = excel.app.books.active.sheets.active
    change(sheet, **settings)
    return sheet


def change(setup, **settings):
    keys = find(setup, "setting").resize(setup.used_range.shape[0], 1)
    names = keys.value
    for key, value in settings.items():
        keys[names.index(key.replace("_", "-")), 0].offset(0, 1).value = value


def find(sheet, text, within=None):
    """The first cell that holds this text, `within` so many columns."""
    used = sheet.used_range
    for row, cells in enumerate(used.options(ndim=2).value):
        if text in cells[:within]:
            return used[row, cells.index(text)]
    raise AssertionError(f"{text!r} is not on {sheet.name}")


def train(excel, preset="Small", **settings):
    setup = set_up(excel, preset, **{"epochs": 60, **settings})
    excel.press("Train")
    excel.wait()
    return setup

"""The chart of a forecast: the latest values, then the forecast between the edges of its band."""

import datetime as dt
import math
from collections.abc import Sequence

import numpy as np

from xlnn.data.dates import to_serial
from xlnn.modeling.forecasting.calendars import Time
from xlnn.modeling.forecasting.result import Forecast
from xlnn.sheets import theme
from xlnn.sheets.layout import Page, number_format
from xlnn.sheets.sheet import Axis, Chart, Plot, Value

HEIGHT = 340  # pixels
PAST_STEPS = (60, 2000)  # four horizons are drawn, within these limits
FIRST_SHOWN_DAY = 61  # Excel has no dates before March 1900


def forecast_chart(forecast: Forecast, page: Page) -> Chart:
    """What it plots goes in the page's folded columns."""
    history, horizon = forecast.history, len(forecast.values)
    first = max(len(history) - min(max(4 * horizon, PAST_STEPS[0]), PAST_STEPS[1]), 0)
    values = history.values[first:]
    known = np.flatnonzero(~np.isnan(values))
    places, time_axis = _places(history.times(first, len(history) + horizon), history.time or "row")
    past = values[known].tolist()
    past_x, past_y = page.chart_data([("time", [places[step] for step in known]), ("actual", past)])
    # Each line sets out from the last value.
    lines: dict[str, Sequence[Value]] = {
        "forecast": forecast.values,
        "low": forecast.low or [],
        "high": forecast.high or [],
    }
    x, middle, low, high = page.chart_data(
        [("time", places[len(values) - 1 :]), *((name, [past[-1], *line]) for name, line in lines.items())]
    )
    plots = [
        Plot("actual", past_x, past_y, color=theme.NAVY),
        Plot("forecast", x, middle, color=theme.ORANGE),
        Plot("80% band, high", x, high, "dashes", theme.GREY),
        Plot("80% band, low", x, low, "dashes", theme.GREY),
    ]
    name = history.target.name
    value_axis = _value_axis(name, [*past, *(forecast.low or []), *(forecast.high or [])])
    return Chart(
        "scatter",
        f"{name}: the latest values and the forecast",
        time_axis,
        value_axis,
        plots,
        0,
        0,
        height=HEIGHT,
    )


def _places(times: list[Time], title: str) -> tuple[list[float], Axis]:
    """Each time as a number, and an axis that shows it as a time again."""
    early = isinstance(times[0], dt.date) and to_serial(times[0]) < FIRST_SHOWN_DAY

    def place(time: Time) -> float:
        if isinstance(time, str):  # such as 2024Q3
            return int(time[:-2]) + (int(time[-1]) - 1) / 4
        if isinstance(time, dt.date):
            return 1900 + to_serial(time) / 365.2425 if early else to_serial(time)
        return time

    places = [place(time) for time in times]
    span = places[-1] - places[0]
    if early or not isinstance(times[0], dt.date):
        low, high = (math.floor(places[0]), math.ceil(places[-1])) if span > 3 else (places[0], places[-1])
        return places, Axis(title, low=low, high=high, number="General")
    number = (
        "yyyy"
        if span > 5000
        else "yyyy-mm"
        if span > 400
        else "mm-dd"
        if span > 10
        else "mm-dd hh:mm"
        if span > 1
        else "hh:mm"
    )
    return places, Axis(title, low=places[0], high=places[-1], number=number)


def _value_axis(title: str, values: list[float]) -> Axis:
    """It starts at a round number just below the values, so that a small change is not flattened."""
    lowest, span = min(values), max(values) - min(values)
    if span <= 1e-6 * abs(lowest):
        return Axis(title)
    step = 10 ** math.floor(math.log10(span / 2))
    step *= next(factor for factor in (1, 2, 5) if span / (step * factor) <= 9)
    return Axis(title, low=math.floor(lowest / step) * step, number=number_format(step, 1))

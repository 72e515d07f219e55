"""The details of borders and charts that a Sheet leaves open, so that both Books draw them alike."""

from xlnn.sheets.sheet import Chart, Plot
from xlnn.sheets.theme import BLUE, GREEN, GREY, NAVY, ORANGE, RED

BORDER, GRIDLINE, LABEL = "#BFBFBF", "#E7E7E7", "#595959"
TITLE_SIZE, LABEL_SIZE = 12, 9  # points
BAR_GAP = 50  # percent of a bar's width
LINE_WIDTHS = {"line": 1.75, "dashes": 1.25}  # points
_COLORS = (BLUE, ORANGE, GREEN, RED, NAVY, GREY)


def plot_color(chart: Chart, index: int) -> str:
    return chart.plots[index].color or _COLORS[index % len(_COLORS)]


def dot_size(plot: Plot) -> int:
    """Smaller in a crowd."""
    count = plot.y.rows * plot.y.columns
    return 6 if count <= 50 else 5 if count <= 300 else 3

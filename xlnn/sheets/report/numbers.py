"""How far a numeric target's predictions are from the truth."""

import numpy as np

from xlnn.modeling.assessment import Assessment
from xlnn.modeling.evidence import at_most
from xlnn.modeling.findings import Finding
from xlnn.modeling.intervals import LEVEL
from xlnn.modeling.metrics import share_range
from xlnn.modeling.scores import NumberScores
from xlnn.modeling.wording import figure, percent
from xlnn.sheets import theme
from xlnn.sheets.layout import Page, fitted_axis, shortened
from xlnn.sheets.sheet import Chart, Plot

MOST_DOTS = 500


def add_errors(page: Page, assessment: Assessment, finding: Finding, scores: NumberScores) -> None:
    page.section("Errors")
    _add_interval(page, assessment, finding)
    shown = at_most(MOST_DOTS, np.arange(len(scores.actual)))
    if len(shown) < len(scores.actual):
        page.paragraph(
            f"The charts show a random {MOST_DOTS} of the {len(scores.actual):,} rows.", theme.NOTE
        )
    actual, predicted = scores.actual[shown], scores.predicted[shown]
    radius = finding.interval.radius if finding.interval else 0.0
    both = np.concatenate([actual, predicted])
    across, up, misses = page.chart_data(
        [
            ("predicted", predicted.tolist()),
            ("actual", actual.tolist()),
            ("error", (actual - predicted).tolist()),
        ]
    )
    ends, zero, above, below = page.chart_data(
        [
            ("range", [float(both.min()), float(both.max())]),
            ("zero", [0.0, 0.0]),
            ("above", [radius, radius]),
            ("below", [-radius, -radius]),
        ]
    )
    name = shortened(finding.reading.name, 40)
    x, rows = fitted_axis(f"Predicted {name}", both), f"{assessment.evidence.basis.capitalize()} rows"
    guides = [Plot("No error", ends, zero, "line", theme.GREY)]
    if finding.interval:
        guides.append(Plot(f"{LEVEL:.0%} interval, top", ends, above, "dashes", theme.ORANGE))
        guides.append(Plot("bottom", ends, below, "dashes", theme.ORANGE))
    perfect = Plot("Perfect prediction", ends, ends, "line", theme.GREY)
    error = fitted_axis("Actual minus predicted", np.append(actual - predicted, [radius, -radius]))
    page.charts(
        [
            Chart(
                "scatter",
                "Actual against predicted",
                x,
                fitted_axis(f"Actual {name}", both),
                [Plot(rows, across, up, "dots", theme.BLUE), perfect],
                height=340,
            ),
            Chart(
                "scatter", "Residuals", x, error, [Plot(rows, across, misses, "dots", theme.BLUE), *guides]
            ),
        ]
    )


def _add_interval(page: Page, assessment: Assessment, finding: Finding) -> None:
    interval, basis = finding.interval, assessment.evidence.basis
    if not interval:
        page.paragraph(
            "There is no prediction interval: too few rows were held out to size one and check it."
        )
        return
    text = (
        f"{LEVEL:.0%} prediction interval: the prediction ± {figure(interval.radius)}. "
        f"It was sized on {interval.sized_rows:,} {interval.sized_on} rows, and held the actual value in "
        f"{percent(interval.coverage)} of {interval.checked_rows:,} {'other ' * (interval.sized_on == basis)}"
        f"{basis} rows."
    )
    if share_range(interval.covered_rows, interval.checked_rows)[1] < LEVEL:
        page.paragraph(
            f"{text} That is clearly too few: expect larger errors than it suggests.", theme.WARNING
        )
    else:
        page.paragraph(text)

"""A sheet as plain data, which either Book can write."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from xlnn.data.cells import Area, Label


@dataclass(frozen=True)
class Formula:
    """The only way to write a formula: a str is always text, whatever it starts with."""

    text: str  # with its "=", in English
    result: Label | None = None  # stored, so that previews show it
    array: Area | None = None  # an array formula over this area; the other cells hold their results as values


Value = Label | dt.date | Formula | None


@dataclass(frozen=True)
class Style:
    bold: bool = False
    italic: bool = False
    size: float | None = None
    color: str | None = None  # "#RRGGBB"
    fill: str | None = None
    number: str | None = None  # a number format
    align: Literal["left", "center", "right"] | None = None
    wrap: bool = False
    border: Literal["bottom", "all"] | None = None


@dataclass(frozen=True)
class Block:
    """Rows of values, written at once. Rows may differ in length."""

    top: int
    left: int
    rows: Sequence[Sequence[Value]]
    style: Style | Sequence[Style] = Style()  # one for all, or one per column

    @property
    def area(self) -> Area:
        return Area(self.top, self.left, len(self.rows), max(map(len, self.rows), default=0))


@dataclass(frozen=True)
class Plot:
    """One series of a chart. Its cells are on the chart's own sheet."""

    name: str
    x: Area
    y: Area
    mark: Literal["line", "dashes", "dots"] = "line"
    color: str | None = None


@dataclass(frozen=True)
class Axis:
    title: str
    log: bool = False
    low: float | None = None
    high: float | None = None
    number: str | None = None


@dataclass(frozen=True)
class Chart:
    kind: Literal["scatter", "bar", "column"]  # a scatter chart also draws lines
    title: str
    x: Axis  # of the categories, in a bar or column chart
    y: Axis
    plots: Sequence[Plot]
    top: int
    left: int
    width: int = 480  # pixels; a row of default height is 20
    height: int = 300


@dataclass(frozen=True)
class Dropdown:
    area: Area
    choices: Sequence[str] | str  # the choices, or a reference to the cells that hold them
    strict: bool = True  # refuse anything else


@dataclass(frozen=True)
class Bounds:
    """Cells that accept only numbers within limits."""

    area: Area
    low: float
    high: float
    message: str
    whole: bool = False


@dataclass(frozen=True)
class Shading:
    """A colour scale from the lowest value in the area to the highest, through `middle` at zero if given."""

    area: Area
    low: str
    high: str
    middle: str | None = None


@dataclass
class Sheet:
    title: str  # a wish: a Book shortens and numbers it if it must
    key: str | None = None  # a Book rewrites its own sheet with this key; with None, it always adds a sheet
    blocks: list[Block] = field(default_factory=list)
    widths: dict[int, float] = field(default_factory=dict)  # in characters
    heights: dict[int, float] = field(default_factory=dict)  # in points
    merged: list[Area] = field(default_factory=list)
    folded: range = range(0)  # columns that are grouped and collapsed
    freeze: tuple[int, int] = (0, 0)  # rows, columns
    gridlines: bool = False
    tab_color: str | None = None
    charts: list[Chart] = field(default_factory=list)
    checks: list[Dropdown | Bounds] = field(default_factory=list)
    shadings: list[Shading] = field(default_factory=list)
    names: dict[str, Area | Formula] = field(default_factory=dict)  # workbook-level

    def add(
        self, top: int, left: int, rows: Sequence[Sequence[Value]], style: Style | Sequence[Style] = Style()
    ) -> Area:
        self.blocks.append(Block(top, left, rows, style))
        return self.blocks[-1].area

    @property
    def area(self) -> Area:
        """From A1 to the last cell written."""
        areas = [block.area for block in self.blocks] or [Area(0, 0)]
        return Area(0, 0, max(a.top + a.rows for a in areas), max(a.left + a.columns for a in areas))

    def values(self) -> list[list[Value]]:
        """The cells as one rectangle from A1."""
        area = self.area
        cells: list[list[Value]] = [[None] * area.columns for _ in range(area.rows)]
        for block in self.blocks:
            for at, row in enumerate(block.rows, block.top):
                cells[at][block.left : block.left + len(row)] = row
        return cells

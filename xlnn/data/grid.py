"""A rectangle of cells that knows where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlnn.data.cells import Area, Cell


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Sequence[Cell]]  # all of one length
    sheet: str = ""
    top: int = 0
    left: int = 0

    def address(self, row: int, column: int) -> str:
        return Area(self.top + row, self.left + column).address(self.sheet)

"""What a cell can hold, and how cells are addressed."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import reduce

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384


@dataclass(frozen=True)
class CellError:
    """A cell with no usable value: an error such as #DIV/0!, or a formula with no stored result."""

    code: str


NO_RESULT = CellError("a formula with no stored result")

Cell = str | float | bool | dt.date | dt.time | dt.timedelta | CellError | None
Label = str | float | bool  # a class or a category, as the user's cell holds it


def label_text(label: Label) -> str:
    """As a cell shows it: 1.0 is "1" and True is "TRUE"."""
    if isinstance(label, bool):
        return str(label).upper()
    return label if isinstance(label, str) else f"{label + 0:.15g}"


def column_letter(column: int) -> str:
    """Rows and columns count from 0 throughout."""
    rest, last = divmod(column, 26)
    return (column_letter(rest - 1) if rest else "") + chr(ord("A") + last)


def column_index(letters: str) -> int:
    return reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, letters.upper(), 0) - 1


def sheet_prefix(sheet: str) -> str:
    """As a formula writes it."""
    plain = re.fullmatch(r"[^\W\d]\w*", sheet) and not re.fullmatch(
        r"(?i)[a-z]{1,3}\d+|(r\d*)?(c\d*)?", sheet
    )
    return f"{sheet}!" if plain else "'" + sheet.replace("'", "''") + "'!"


@dataclass(frozen=True)
class Area:
    """A rectangle of cells."""

    top: int
    left: int
    rows: int = 1
    columns: int = 1

    def address(self, sheet: str = "", fixed: bool = False) -> str:
        mark = "$" if fixed else ""
        first = f"{mark}{column_letter(self.left)}{mark}{self.top + 1}"
        last = f"{mark}{column_letter(self.left + self.columns - 1)}{mark}{self.top + self.rows}"
        return (sheet_prefix(sheet) if sheet else "") + (first if first == last else f"{first}:{last}")

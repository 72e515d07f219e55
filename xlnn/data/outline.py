"""The look of a table's rows, judged from its first ones: how wide they are and where they hold values."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from statistics import median_high

from xlnn.data.cells import Cell
from xlnn.data.dates import read_date
from xlnn.data.numerals import read_number, unit_of
from xlnn.data.packed import Indexes, Packed, unpack
from xlnn.data.text import cell_text, is_blank, is_empty, is_error

_ROWS_JUDGED = 100
_CELLS_JUDGED = 20_000
_REMARK = re.compile(
    r"#(?: |$)|\*|```|(?:notes?|sources?|注|备注|说明|(?:数据|资料)?来源|制表人?|单位) ?[:：]", re.IGNORECASE
)
_UNIT = re.compile(r"[(\[（].*[)\]）]|[^\d\s]{1,6}[23]?(?:/\S{1,4})?")


@lru_cache(maxsize=4096, typed=True)
def is_value(cell: Cell) -> bool:
    """A number, a date or a truth value, however it is stored."""
    if not isinstance(cell, str):
        return cell is not None and not is_error(cell)
    return bool(read_number(cell) or read_date(cell)) or cell.strip().lower() in ("true", "false")


def is_word(cell: Cell) -> bool:
    return isinstance(cell, str) and not (is_value(cell) or is_blank(cell) or is_error(cell))


def is_remark(row: Sequence[Cell]) -> bool:
    """Whether the row starts as a comment or a footnote does."""
    first = next((cell for cell in row if not is_empty(cell)), None)
    return isinstance(first, str) and bool(_REMARK.match(first.strip()))


class Outline:
    def __init__(self, packed: Packed, lines: Indexes) -> None:
        """`lines` are the rows that are not empty."""
        self._lines = lines
        self.height = len(lines)
        first = lines[: min(_ROWS_JUDGED, max(_CELLS_JUDGED // packed.width, 12))]
        self.top: list[list[Cell]] = unpack(packed.numbers[first], packed.codes[first], packed.others)

    @cached_property
    def _typical(self) -> list[list[Cell]]:
        """Rows that are likely to be data: the later half, without any narrow notes among them."""
        widest = max(map(_width, self.top))
        rows = [row for row in self.top if 2 * _width(row) > widest]
        rows = rows if len(rows) > 1 else self.top
        return rows[len(rows) // 2 :]

    @cached_property
    def width(self) -> int:
        return median_high(map(_width, self._typical))

    @cached_property
    def valued(self) -> set[int]:
        """The columns that hold values rather than words."""
        return {
            index
            for index, column in enumerate(zip(*self._typical, strict=True))
            if sum(map(_is_measure, column)) > sum(is_word(c) and not _is_measure(c) for c in column)
        }

    def touches(self, row: int) -> bool:
        """Whether the next row follows with no empty row between."""
        return bool(self._lines[row + 1] == self._lines[row] + 1)

    def is_narrow(self, row: Sequence[Cell]) -> bool:
        return 2 * _width(row) <= self.width

    def is_title(self, row: Sequence[Cell]) -> bool:
        first = next((cell for cell in row if not is_empty(cell)), None)
        is_caption = isinstance(first, str) and first.rstrip().endswith((":", "："))
        return (
            self.is_narrow(row) and (_width(row) == 1 or is_word(first)) and not isinstance(first, float)
        ) or ((is_remark(row) or is_caption) and _width(row) < self.width)

    def is_wordy(self, row: Sequence[Cell], strictly: bool = False) -> bool:
        """Whether it has words where data has values; `strictly`, with no value at all."""
        cells = [row[column] for column in self.valued]
        words, values = sum(map(is_word, cells)), sum(map(is_value, cells))
        if not strictly:
            measures = sum(is_word(cell) and _is_measure(cell) for cell in cells)
            words, values = words - measures, values + measures
        return words > values and not (strictly and any(map(is_value, row)))

    def is_data(self, row: Sequence[Cell]) -> bool:
        return not self.is_title(row) and not self.is_wordy(row)

    def is_units(self, row: Sequence[Cell]) -> bool:
        """A row such as "kg, cm, -", unlike a data row with junk in it."""
        cells = [row[column] for column in self.valued if is_word(row[column])]
        has_labels = any(is_word(cell) for column, cell in enumerate(row) if column not in self.valued)
        if any(map(_is_measure, cells)):
            return False
        return len(cells) > 1 or (not has_labels and all(_UNIT.fullmatch(cell_text(c)) for c in cells))


def _width(row: Sequence[Cell]) -> int:
    return len(row) - sum(map(is_empty, row))


def _is_measure(cell: Cell) -> bool:
    return is_value(cell) or bool(unit_of(cell))

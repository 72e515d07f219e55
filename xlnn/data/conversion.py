"""A column's cells as values, by a given Reading."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from xlnn.data.cells import NO_RESULT, Cell
from xlnn.data.column import Column
from xlnn.data.dates import ORDERS, from_serial, number_as_date, read_date
from xlnn.data.numerals import MARKS, read_number
from xlnn.data.packed import NUMBER, Mask, Numbers
from xlnn.data.reading import UNSEEN, Reading
from xlnn.data.table import Table
from xlnn.data.text import is_blank, is_error, label_key, show, truth
from xlnn.data.twofold import Twofold

JUNK, AMBIGUOUS = math.inf, -math.inf  # stand in for a value until the cell is reported
_CELLS_CONSULTED = 5000
_EXPECTED = {"number": "a number", "date": "a date", "boolean": "yes or no", "category": "a label"}


@dataclass(frozen=True)
class Converted:
    column: Column
    reading: Reading  # with the decimal mark or date order that was used
    values: Numbers  # a blank is NaN; a cell that cannot be read is JUNK or AMBIGUOUS

    @property
    def bad(self) -> Mask:
        return np.isinf(self.values)

    def problem(self, row: int) -> str:
        """What is wrong with this row's cell, and the fix. It follows the cell's address."""
        cell, kind = self.column.cell(row), self.reading.kind
        if self.values[row] == AMBIGUOUS:
            if kind == "date":
                return (
                    f"holds {show(cell)}, where day and month could be swapped. "
                    f"Set dates to {' or '.join(ORDERS)}."
                )
            return (
                f"holds {show(cell)}, where the mark could part thousands or decimals. "
                "Set decimal to point or comma."
            )
        if cell == NO_RESULT:
            return f"holds {show(cell)}. Open the workbook in Excel, let it calculate and save it."
        if is_error(cell):
            return f"holds {show(cell)}. Correct or clear the cell."
        expected = (
            f"a {self.reading.dates} date" if kind == "date" and self.reading.dates else _EXPECTED[kind]
        )
        return (
            f'holds {show(cell)}, but column "{self.reading.name}" needs {expected}. '
            "Correct or clear the cell."
        )

    def message(self, row: int) -> str:
        return f"{self.column.address(row)} {self.problem(row)}"


def convert(table: Table, column: Column, reading: Reading) -> Converted:
    """Each distinct cell is read once."""
    if reading.kind == "number" and not column.codes.any():
        return Converted(column, reading, column.numbers)
    is_number = column.codes == NUMBER
    codes = column.codes[~is_number].tolist()
    cells = {code: column.others[code] for code in set(codes)}
    if reading.kind in ("number", "date"):
        reading, by_code = _read_measures(table, column, cells, reading)
    else:
        by_code = {code: _read_label(cell, reading) for code, cell in cells.items()}
    values = column.numbers.copy()
    values[~is_number] = np.fromiter(map(by_code.__getitem__, codes), np.float64, len(codes))
    if reading.kind != "number" and len(codes) < len(values):
        numbers = values[is_number].tolist()
        by_number = _read_numbers(set(numbers), reading)
        values[is_number] = np.fromiter(map(by_number.__getitem__, numbers), np.float64, len(numbers))
    return Converted(column, reading, values)


def _read_label(cell: Cell, reading: Reading) -> float:
    if is_error(cell):
        return JUNK
    known = truth(cell) if reading.kind == "boolean" else reading.label_indexes.get(label_key(cell))
    if known is not None:
        return known
    return math.nan if is_blank(cell) else JUNK if reading.kind == "boolean" else UNSEEN


def _read_numbers(numbers: set[float], reading: Reading) -> dict[float, float]:
    if reading.kind != "date":
        return {number: _read_label(number, reading) for number in numbers}
    are_years = all(1000 <= number < 3000 and number % 1 == 0 for number in numbers)
    return {number: _or_junk(number_as_date(number, are_years)) for number in numbers}


def _read_measures(
    table: Table, column: Column, cells: Mapping[int, Cell], reading: Reading
) -> tuple[Reading, dict[int, float]]:
    read: Callable[[Cell], Twofold | None]
    read = _read_any_date if reading.kind == "date" else lambda cell: read_number(cell, reading.unit)
    found = {code: value for code, cell in cells.items() if (value := read(cell))}
    if reading.kind == "date":
        chosen = table.settings.dates or _date_order(column, found, reading.dates)
        reading, conventions = replace(reading, dates=chosen), ORDERS
    else:
        chosen = table.settings.decimal or _decimal_mark(table, column, found, reading.decimal)
        reading, conventions = replace(reading, decimal=chosen), MARKS
    values = {code: math.nan if is_blank(cells[code]) else JUNK for code in cells.keys() - found.keys()}
    for code, value in found.items():
        if chosen:
            values[code] = _or_junk(value.first if chosen == conventions[0] else value.second)
        else:
            values[code] = value.first if value.first == value.second else AMBIGUOUS
    return reading, values


def _read_any_date(cell: Cell) -> Twofold | None:
    if found := read_date(cell):
        return found
    if isinstance(cell, str) and (number := read_number(cell)) and not number.is_ambiguous:
        return Twofold.sure(_or_junk(number_as_date(number.first, 1000 <= number.first < 3000)))
    return None


def _or_junk(value: float) -> float:
    return JUNK if math.isnan(value) else value


def _votes(values: Iterable[Twofold | None]) -> Counter[str]:
    return Counter(value.shows for value in values if value and value.shows)


def _unless_contradicted(trained: str, votes: Counter[str]) -> str:
    """New rows are read as training's were, unless several of them show the other convention."""
    return next((shown for shown, count in votes.items() if count > max(votes[trained], 1)), trained)


def _date_order(column: Column, found: Mapping[int, Twofold], trained: str | None) -> str | None:
    votes = _votes(found.values())
    if trained:
        return _unless_contradicted(trained, votes)
    ambiguous = [value for value in found.values() if value.is_ambiguous]
    if ambiguous and not votes:
        votes = _votes(map(read_date, column.others[:_CELLS_CONSULTED]))
    if votes:  # a column that mixes both orders settles nothing
        return next(iter(votes)) if len(votes) == 1 else None
    for order, serials in zip(ORDERS, zip(*ambiguous, strict=True), strict=False):
        days = {from_serial(serial).date() for serial in serials}
        if all(day.day == 1 for day in days) and len(days) >= 12 and len({day.year for day in days}) > 1:
            return order  # the first of each month, not the first days of each January
    return None


def _decimal_mark(
    table: Table, column: Column, found: Mapping[int, Twofold], trained: str | None
) -> str | None:
    votes = _votes(found.values())
    if trained:
        return _unless_contradicted(trained, votes)
    if votes:
        (mark, most), *rest = votes.most_common()
        return None if rest and rest[0][1] == most else mark
    if len(table.marks) == 1:
        return next(iter(table.marks))
    ambiguous = [value for value in found.values() if value.is_ambiguous]
    if not ambiguous:
        return None
    if len(nearby := _votes(map(read_number, column.others[:_CELLS_CONSULTED]))) == 1:
        return next(iter(nearby))
    # Beside 950, the 1,234 is in thousands: decimals would also come in ones and twos.
    plain = [
        *column.numbers[column.codes == NUMBER].tolist(),
        *(v.first for v in found.values() if v.first == v.second),
    ]
    has_hundreds = any(100 <= abs(number) < 1000 for number in plain) and all(n % 1 == 0 for n in plain)
    if all(abs(value.first) > abs(value.second) for value in ambiguous):
        return "point" if has_hundreds else None
    return None if has_hundreds or table.marks else "point"

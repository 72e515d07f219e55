"""The values of a file that xlnn cannot add sheets to, as sheets for a new workbook."""

from xlnn.books.naming import free_title
from xlnn.books.ownership import Change
from xlnn.books.values import Moment
from xlnn.books.workbook_reader import Reader
from xlnn.data.cells import MOST_ROWS
from xlnn.sheets.sheet import Sheet

_WIDTHS = (10, 40)  # the narrowest and the widest column, in characters
_ROWS_MEASURED = 20


def values_copy(reader: Reader, notes: list[str]) -> Change:
    change = Change()
    for title in reader.titles():
        grid = reader.sheet(title)
        if grid.top + len(grid.rows) > MOST_ROWS:
            notes.append(f'"{title}" has more rows than a sheet can hold, so it was not copied.')
            continue
        sheet = Sheet(title, gridlines=True)
        sheet.add(grid.top, grid.left, grid.rows)
        for column, cells in enumerate(zip(*grid.rows[:_ROWS_MEASURED], strict=True), grid.left):
            longest = max((len(str(cell)) for cell in cells if isinstance(cell, str | Moment)), default=0)
            sheet.widths[column] = min(max(longest + 2, _WIDTHS[0]), _WIDTHS[1])
        change.written[free_title(title, change.written)] = sheet
    return change

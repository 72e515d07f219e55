"""The hidden workbook-level names by which xlnn knows its own work.

Excel and LibreOffice keep them true when a sheet is renamed or rows are inserted.

    xlnn_sheet__<key>   the area that xlnn wrote
    xlnn_count__<key>   how many filled cells and charts it put there
    xlnn_name__<name>   the area of the sheet that this defined name came with
"""

import re

from xlnn.books.change import Change
from xlnn.sheets.sheet import Formula, Sheet

SHEET, COUNT, NAME = "xlnn_sheet__", "xlnn_count__", "xlnn_name__"


def _count(sheet: Sheet) -> int:
    """The charts, and the cells that will be found filled."""
    rows = sheet.values()
    arrays = [value.array for row in rows for value in row if type(value) is Formula and value.array]
    for area in arrays:
        for row in rows[area.top : area.top + area.rows]:
            row[area.left : area.left + area.columns] = [True] * area.columns
    filled = sum(
        type(value) is Formula or (value is not None and value != "" and value == value)  # NaN is not itself
        for row in rows
        for value in row
    )
    return filled + sum(bool(chart.plots) for chart in sheet.charts)


def mark(change: Change, title: str, sheet: Sheet) -> None:
    """Add the sheet to the change, with its names and markers."""
    change.written[title] = sheet
    whole = "=" + sheet.area.address(title, fixed=True)
    if sheet.key:
        change.markers[SHEET + spelt(sheet.key)] = whole
        change.markers[COUNT + spelt(sheet.key)] = f"={_count(sheet)}"
    for name, target in sheet.names.items():
        change.names[name] = target.text if isinstance(target, Formula) else "=" + target.address(title, True)
        change.markers[NAME + name] = whole


def spelt(key: str) -> str:
    """A key as part of a name. LibreOffice allows no full stop there."""
    return re.sub(r"\W|_(?=u[0-9a-f]{6})", lambda found: f"_u{ord(found[0]):06x}", key).replace(
        "_u00002e", "__", 1
    )


def key_of(name: str) -> str:
    return re.sub(r"_u([0-9a-f]{6})", lambda found: chr(int(found[1], 16)), name.replace("__", ".", 1))

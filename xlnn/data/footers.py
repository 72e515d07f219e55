"""Rows among or below the data that are not data: totals, footnotes and repeated headers."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from xlnn.data.cells import Cell
from xlnn.data.outline import Outline, is_remark, is_value, is_word
from xlnn.data.packed import NUMBER, Indexes, Packed
from xlnn.data.reading import Reading
from xlnn.data.text import cell_text, is_empty, label_key

_LAST_ROWS = 30
_LONG_NOTE = 25
_TOTAL = re.compile(r"(?:grand|sub-?)?totals?(?:[(:].*)?|(?:合计|总计|小计|共计|汇总|总和|总合计)(?:[(:].*)?")
_HINT = re.compile("otal|OTAL|计|总")
_GROUP_TOTAL = re.compile(r"(?i).+ (?:sub)?total|.+(?:合计|小计|汇总)")
_SUMMARY = re.compile(
    r"(?:sum|summe|gesamt|average|avg|mean|median|min|max|count|stdev|std|sd|平均|平均值|均值|最大值|最小值|标准差):?"
)
_TOTALS, _NOTE, _HEADER = "a totals row", "a note below the table", "the header again"


def find_extras(
    packed: Packed, body: Indexes, header: int | None, outline: Outline, readings: Sequence[Reading]
) -> dict[int, str]:
    """What each such row is, by its row in the grid."""
    if len(body) < 2:
        return {}
    labels = {key for reading in readings for key in reading.label_indexes}
    extras = _subtotals(packed, body, outline, labels)
    if header is not None:
        again = body
        for column in range(packed.width):
            again = again[packed.codes[again, column] == packed.codes[header, column]]
            if packed.codes[header, column] == NUMBER:
                again = again[packed.numbers[again, column] == packed.numbers[header, column]]
        extras |= dict.fromkeys(again.tolist(), _HEADER)
    for at in range(len(body) - 1, max(len(body) - _LAST_ROWS, 0), -1):
        line, row = int(body[at]), packed[int(body[at])]
        if line in extras:
            continue
        if _is_note(row, outline, _is_apart(packed, body[: at + 1])):
            extras[line] = _NOTE
        elif _is_total(packed, body[:at], row, outline, labels):
            extras[line] = _TOTALS
        else:
            break
    return extras


def _subtotals(packed: Packed, body: Indexes, outline: Outline, labels: set[str]) -> dict[int, str]:
    """Rows anywhere whose first columns say "Total", unless that is one category among others."""
    found: dict[int, str] = {}
    candidates = [
        code for code, cell in enumerate(packed.others) if isinstance(cell, str) and _HINT.search(cell)
    ]
    for column in range(min(packed.width, 4) if candidates else 0):
        codes = packed.codes[body, column]
        for code in np.intersect1d(codes, candidates).tolist():
            cell = str(packed.others[code])
            key = label_key(cell)
            if key in labels or not (_TOTAL.fullmatch(key) or _GROUP_TOTAL.fullmatch(cell.strip())):
                continue
            lines = body[codes == code]
            may_be_label = column not in outline.valued and (key == "total" or not _TOTAL.fullmatch(key))
            if not may_be_label or all(_adds_up(packed, body[body < line], line) for line in lines[:3]):
                found |= dict.fromkeys(lines.tolist(), _TOTALS)
    return found


def _adds_up(packed: Packed, above: Indexes, line: int) -> bool:
    """Whether the row's numbers are the sums of some run of rows just above it."""
    columns = np.flatnonzero(packed.codes[line] == NUMBER)[:8]
    sums = np.nancumsum(packed.numbers[np.ix_(above[::-1], columns)], axis=0)[1:]
    matches = np.isclose(sums, packed.numbers[line, columns], rtol=1e-6, atol=0) & (sums != 0)
    return bool(len(columns)) and bool((2 * matches.sum(axis=1) > len(columns)).any())


def _is_apart(packed: Packed, lines: Indexes) -> bool:
    """Whether an empty row parts the last of these rows from the nearest values above it."""
    for upper, lower in reversed(list(pairwise(lines[-_LAST_ROWS:].tolist()))):
        if lower - upper > 1:
            return True
        if any(map(is_value, packed[upper])):
            break
    return False


def _is_note(row: Sequence[Cell], outline: Outline, apart: bool) -> bool:
    cells = [cell for cell in row if not is_empty(cell)]
    if is_remark(row) and (len(cells) < outline.width or len(cells) == 1):
        return True
    if not cells or not all(map(is_word, cells)) or not outline.is_narrow(row):
        return False
    is_first = row[0] is cells[0] or outline.is_wordy(row)
    return apart or (
        len(cells) == 1 and is_first and " " in (text := cell_text(cells[0])) and len(text) > _LONG_NOTE
    )


def _is_total(
    packed: Packed, above: Indexes, row: Sequence[Cell], outline: Outline, labels: set[str]
) -> bool:
    words = [column for column, cell in enumerate(row) if is_word(cell)]
    if words:
        column, key = words[0], label_key(row[words[0]])
        if key in labels or len(above) < 2 or not (_TOTAL.fullmatch(key) or _SUMMARY.fullmatch(key)):
            return False
        earlier = np.unique(packed.codes[above, column]).tolist()
        is_first = all(map(is_empty, row[:column])) or bool(_TOTAL.fullmatch(key))
        return is_first and all(packed.others[code] != row[column] for code in earlier)
    columns = [column for column, cell in enumerate(row) if isinstance(cell, float)]
    if len(above) < 5 or len(columns) < (1 if outline.is_narrow(row) else 2):
        return False
    for column in columns:  # a row of sums with no label
        numbers = packed.numbers[above, column]
        if not np.isclose(np.nansum(numbers), row[column], rtol=1e-6, atol=0):  # type: ignore[arg-type]
            return False
    return bool(np.count_nonzero(np.nan_to_num(numbers)) > 2)

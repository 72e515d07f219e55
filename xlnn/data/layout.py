"""Where the table is within a grid."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from xlnn.data.footers import find_extras
from xlnn.data.headers import Head, find_head
from xlnn.data.outline import Outline
from xlnn.data.packed import Indexes, Mask, Packed
from xlnn.data.reading import Reading
from xlnn.settings import Settings


@dataclass(frozen=True)
class Layout:
    """Rows and columns count within the grid."""

    lines: Indexes  # the data rows
    columns: list[int]
    names: Sequence[str] | None = None  # one for each of the grid's columns
    header: int | None = None
    skipped: dict[int, str] = field(default_factory=dict)  # other rows that hold something, and what they are
    asides: list[int] = field(default_factory=list)  # columns of notes beside the table


def find_layout(packed: Packed, settings: Settings, readings: Sequence[Reading]) -> Layout:
    if settings.header is not True and len(packed) == 1 and readings and not packed.codes.any():
        names = {reading.name for reading in readings}
        if not any(name[:1].isdigit() for name in names):  # one row of numbers, as a formula sends
            return Layout(np.arange(1), list(range(packed.width)))
    filled = packed.filled()
    lines = np.flatnonzero(filled.any(axis=1))
    if not len(lines):
        return Layout(lines, [])
    outline = Outline(packed, lines)
    head = find_head(
        outline, settings.header, (*settings.target, *settings.ignore, *settings.input), readings
    )
    header = None if head.names is None else int(lines[head.row])
    skipped = dict.fromkeys(lines[: head.row].tolist(), "above the table")
    skipped |= dict.fromkeys(lines[head.row + 1 : head.body].tolist(), "part of the header")
    body = lines[head.body :]
    extras = find_extras(packed, body, header, outline, readings)
    body = body[~np.isin(body, list(extras))] if extras else body
    in_body = np.zeros(len(packed), np.bool_)
    in_body[body] = True
    filled &= in_body[:, None]
    columns, asides = _columns(filled, len(body), head, readings)
    if asides:
        body = np.flatnonzero(filled[:, columns].any(axis=1))
    if len(columns) == 1 and len(body) and not extras:  # here an empty row is a blank value
        body = np.arange(body[0], body[-1] + 1)
    return Layout(body, columns, head.names, header, skipped | extras, asides)


def _columns(filled: Mask, rows: int, head: Head, readings: Sequence[Reading]) -> tuple[list[int], list[int]]:
    counts = filled.sum(axis=0).tolist()
    used = [column for column, count in enumerate(counts) if count]
    if head.names is None:
        widths = (len(readings), readings[0].width) if readings else ()
        is_blank_input = readings and (len(counts) in widths or len(used) not in widths)
        return list(range(len(counts))) if is_blank_input else used, []
    named = [column for column, name in enumerate(head.names) if name]
    asides = [
        column
        for column in used
        if named and not named[0] <= column <= named[-1] and 2 * counts[column] < rows
    ]
    return sorted({*named, *used} - {*asides}), asides

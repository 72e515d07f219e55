"""Delimited text as a grid."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

import numpy as np

from xlnn.data.cells import MOST_COLUMNS
from xlnn.data.grid import Grid
from xlnn.data.packed import LARGEST, NUMBER, Codes, Indexes, Numbers, Packed, Pool, check_size, rows_at_once
from xlnn.errors import BookError, SettingError
from xlnn.settings import Settings

ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "cp1252",
    "cp1251",
    "cp1250",
    "cp932",
    "cp949",
    "big5hkscs",
)
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}  # on a tie, the first wins
_LINES_JUDGED = 200

# These see a column's cells with a line break before and after each.
_NO_NUMBER = re.compile(r"\n *(?:\+|-?(?:0[0-9]|[0-9]{16,} *(?=\n)))")  # +86, 007, a card number
_THOUSANDS = re.compile(r"\n *-?[1-9][0-9]{0,2}\.[0-9]{3} *(?=\n)")
_DECIMALS = {
    name: re.compile(
        rf"\n *-?(?:[0-9]+{mark}(?:[0-9]{{1,2}}|[0-9]{{4,}})|(?:0|[0-9]{{4,}}){mark}[0-9]{{3}}) *\n"
    )
    for name, mark in (("point", r"\."), ("comma", ","))
}


def read_csv(content: bytes, name: str, title: str, settings: Settings) -> Grid:
    encoding = settings.encoding or _encoding(content)
    try:
        lines = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
        return _Parser(lines, settings, is_cut=not content.rstrip(b"\0").endswith((b"\n", b"\r"))).grid(title)
    except LookupError:
        raise SettingError(
            f'encoding is "{encoding}", but it must be one such as utf-8, gbk or cp1252.'
        ) from None
    except UnicodeError:
        raise BookError(
            f"{name} is not {encoding} text. "
            "Set encoding to the one it was saved in, such as utf-8, gbk or cp1252."
        ) from None
    except csv.Error as error:
        raise BookError(
            f"{name} cannot be read as CSV: {error}. Look for a quote that is never closed."
        ) from None


def _encoding(content: bytes) -> str:
    """Only the lines with other than ASCII characters can tell, and they may come late."""
    if content.isascii() and b"\0" not in content[:4]:
        return "utf-8"
    import chardet

    first = re.search(rb"[\x00\x80-\xff]", content)
    start = content.rfind(b"\n", 0, first.start()) + 1 if first else 0
    sample = content[start : start + 50_000]
    return chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)["encoding"] or "utf-8"


def _separator(lines: Sequence[str]) -> str:
    """The one that parts most lines into the same number of cells."""
    lines = [line for line in lines if line.strip()]
    if lines and "," not in lines[0] and all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in lines[1:]):
        return ";"  # one column, perhaps with decimal commas

    def regularity(separator: str) -> float:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        most = max((count for width, count in widths.items() if width > 1), default=0)
        return (
            most
            / max(widths.total(), 1)
            * (1 if separator == "," else 1.25)
            * (2 * most >= widths.total() or 0.1)
        )

    best = max(SEPARATORS.values(), key=regularity)
    return best if regularity(best) else ","


class _Parser:
    def __init__(self, lines: Iterator[str], settings: Settings, is_cut: bool) -> None:
        head = list(islice(lines, _LINES_JUDGED))
        head[:1] = [line.removeprefix("\ufeff") for line in head[:1]]
        hint = re.fullmatch(r'(?i)"?sep=([^\r\n"])"?[,;\t ]*\s*', head[0]) if head else None
        head = head[1:] if hint else head  # Excel does not count that line either
        separator = (
            SEPARATORS[settings.separator] if settings.separator else hint[1] if hint else _separator(head)
        )
        lines = chain(head, lines)
        if (
            separator != "," and head and head[0].rstrip().endswith(",")
        ):  # opened and saved as if comma-separated
            lines = (line.rstrip("\r\n,") + "\n" for line in lines)
        self._rows = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
        self._separator, self._decimal, self._is_cut = separator, settings.decimal, is_cut
        self._marks = {"point"} if separator == "," else set[str]()
        self._pool = Pool()
        self._pool[""] = self._pool[None]

    def grid(self, title: str) -> Grid:
        pieces: list[list[tuple[Numbers, Codes]]] = []
        widths: list[int] = []
        widest = 0
        while rows := list(islice(self._rows, rows_at_once(widest) * 2 if pieces else 100)):
            widths += map(len, rows)
            widest = max(widest, *widths[-len(rows) :], 1)
            if widest > MOST_COLUMNS:
                raise BookError(f"The file has {widest:,} columns, but a sheet holds {MOST_COLUMNS:,}.")
            check_size(len(widths), widest, "The file")
            rows[0] = rows[0] or [""]
            pieces.append([self._column(texts) for texts in zip_longest(*rows, fillvalue="")])
        packed, end = Packed.empty(len(widths), widest, self._pool.cells), len(widths)
        while pieces:
            piece = pieces.pop()
            start = end - len(piece[0][0])
            for column, (numbers, codes) in enumerate(piece):
                packed.numbers[start:end, column], packed.codes[start:end, column] = numbers, codes
            end = start
        marks = self._marks or ({"point", "comma"} if self._separator == ";" else ())
        return Grid(
            packed, title, marks=frozenset(marks), flaws=self._flaws(packed, np.array(widths, np.intp))
        )

    def _flaws(self, packed: Packed, widths: Indexes) -> dict[int, str]:
        """Lines whose cells may have moved to other columns, or been cut off."""
        if not (widths > 1).any():
            return {}
        usual = int(np.bincount(widths[widths > 1]).argmax())
        start = int((widths >= usual).argmax())
        usual = max(usual, int(widths[start]))
        longer = np.flatnonzero((packed.codes[:, usual:] != self._pool[None]).any(axis=1))
        flaws = {
            row: f"starts a line of {widths[row]} cells, where others have {usual}. Put quotes around a cell "
            "that holds the separator."
            for row in longer.tolist()
        }
        if (
            self._is_cut
            and widths[-1] < usual
            and len(widths) > start + 2
            and widths[start:-1].min() == usual
        ):
            flaws[len(widths) - 1] = "starts a line that ends early. The file may have been cut off."
        return flaws

    def _column(self, texts: Sequence[str]) -> tuple[Numbers, Codes]:
        """Plain numbers become numbers. Anything else stays as it was typed."""
        if len(set(texts[:40])) < 20:
            distinct = list(set(texts))
            index = dict(zip(distinct, self._numbers(distinct), strict=True))
            numbers = np.fromiter(map(index.__getitem__, texts), np.float64, len(texts))
        else:
            numbers = np.array(self._numbers(texts))
        codes = np.full(len(texts), NUMBER, np.int32)
        if len(others := np.flatnonzero(~(np.abs(numbers) < LARGEST))):
            codes[others] = self._pool.codes(map(texts.__getitem__, others.tolist()))
            numbers[others] = np.nan
        return numbers, codes

    def _numbers(self, texts: Sequence[str]) -> list[float]:
        """NaN for text that is not a plain number. Such text is spoiled first, where Python would accept it."""
        joined = "\n" + "\n".join(texts) + "\n"
        if joined.count("\n") != len(texts) + 1:
            return self._numbers([text.replace("\n", "x") for text in texts])
        changed = _NO_NUMBER.sub("\nx", joined).replace("_", "x")
        if self._separator != "," and self._shows("comma", joined) and self._decimal != "point":
            changed = changed.replace(".", "x").replace(",", ".")
        elif self._decimal == "comma" or not (self._separator == "," or self._shows("point", joined)):
            changed = _THOUSANDS.sub("\nx", changed)
        numbers: list[float] = []
        rest = map(float, texts if changed == joined else changed.split("\n")[1:-1])
        while len(numbers) < len(texts):
            try:
                numbers.extend(rest)
            except ValueError:
                numbers.append(math.nan)
        return numbers

    def _shows(self, mark: str, joined: str) -> bool:
        shows = ("," if mark == "comma" else ".") in joined and bool(_DECIMALS[mark].search(joined))
        if shows:
            self._marks.add(mark)
        return shows

"""Dates in their common spellings, as serial numbers in Excel's 1900 calendar."""

import datetime as dt
import math
import re

from xlnn.data.cells import Cell
from xlnn.data.numerals import read_clock
from xlnn.data.text import plain
from xlnn.data.twofold import Twofold

ORDERS = ("day-first", "month-first")
_EPOCH = dt.datetime(1899, 12, 30)
_DAY = dt.timedelta(days=1)
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_QUARTERS = dict(zip("1234一二三四", [1, 4, 7, 10] * 2, strict=True))

_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? | ?(?:星期|周)[一二三四五六日天]")
_TIME = re.compile(
    r"(?:t|,? |(?<=日))(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?) ?(?:z|utc|([-+])(\d\d):?(\d\d)?)?$"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_YEAR, _SHORT_YEAR, _MONTH = r"(?P<year>[12]\d{3})", r"(?P<year>[12]\d{3}|\d\d)", r"(?P<month>\d\d?)"
_NAME, _DAY_NUMBER = r"(?P<name>[a-z]{3,9})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}([-/.]){_MONTH}\2{_DAY_NUMBER}",
        rf"{_YEAR} ?年(?: ?{_MONTH} ?月份?(?: ?{_DAY_NUMBER} ?[日号]?)?)?",
        rf"{_DAY_NUMBER}\.?[-/ ]?{_NAME},?[-/ ]?{_SHORT_YEAR}",
        rf"{_NAME}[-/ ]{_DAY_NUMBER},?[-/ ]{_SHORT_YEAR}",
        rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY_NUMBER})?",
        rf"{_NAME}(?:[-/']|,? ){_SHORT_YEAR}",
        rf"{_YEAR}(?:[-/]|[- ]?m){_MONTH}",
        rf"{_MONTH}[-/]{_YEAR}",
        rf"{_YEAR}[-/ 年]?q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[-/ ]{_YEAR}",
        rf"{_YEAR}年第?(?P<quarter>[1-4一二三四])季度?",
        rf"{_YEAR}[- ]?w(?P<week>\d\d?)",
    )
]


def to_serial(moment: dt.date) -> float:
    """Days since 30 December 1899. A moment with a time zone counts in UTC."""
    if not isinstance(moment, dt.datetime):
        return float(moment.toordinal() - _EPOCH.toordinal())
    return (moment - (_EPOCH.replace(tzinfo=dt.UTC) if moment.tzinfo else _EPOCH)) / _DAY


def from_serial(serial: float) -> dt.datetime:
    """To the nearest millisecond."""
    return _EPOCH + dt.timedelta(milliseconds=round(serial * 86_400_000))


def read_date(cell: Cell) -> Twofold | None:
    """A month, a quarter or a week counts as its first day."""
    if isinstance(cell, dt.date):
        return Twofold.sure(to_serial(cell))
    if not isinstance(cell, str):
        return None
    text = plain(cell)
    if len(text) >= 10 and text[4] == text[7] == "-" and text[10:11] in " T":
        try:
            return Twofold.sure(to_serial(dt.datetime.fromisoformat(text)))
        except ValueError:
            pass  # such as 2024-01-05 9:30, which the slower way reads
    return _from_text(_WEEKDAY.sub("", " ".join(text.lower().split())))


def number_as_date(number: float, as_year: bool) -> float:
    """In a column of dates, 19580329 is a day, 202401 a month, and any other number a serial."""
    if number % 1 == 0:
        whole = int(number)
        if whole >= 10_000_000:
            return _serial(whole // 10_000, whole // 100 % 100, whole % 100)
        if whole >= 100_000:
            return _serial(whole // 100, whole % 100, 1)
        if as_year:
            return _serial(whole, 1, 1)
    return number if abs(number) < 100_000 else math.nan


def _from_text(text: str) -> Twofold | None:
    time = 0.0
    if match := _TIME.search(text):
        if (seconds := read_clock(match[1])) is None:
            return None
        offset = int(match[3] or 0) * 3600 + int(match[4] or 0) * 60
        time, text = (seconds + (offset if match[2] == "-" else -offset)) / 86_400, text[: match.start()]
    if match := _YEAR_LAST.fullmatch(text):
        year, one, other = _full_year(match[4]), int(match[1]), int(match[3])
        day_first, month_first = _serial(year, other, one) + time, _serial(year, one, other) + time
        if match[2] == ".":  # nobody puts the month first with dots, and 1.2.10 is a version
            is_version = len(text) < len("01.02.10")
            return None if math.isnan(day_first) or is_version else Twofold.sure(day_first)
        if math.isnan(day_first):
            return None if math.isnan(month_first) else Twofold(day_first, month_first, "month-first")
        return Twofold(day_first, month_first, "day-first" if math.isnan(month_first) else None)
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    serial = _from_parts(match.groupdict()) if match else math.nan
    return None if math.isnan(serial) else Twofold.sure(serial + time)


def _from_parts(parts: dict[str, str]) -> float:
    year = _full_year(parts["year"])
    if week := int(parts.get("week", 0)):
        return to_serial(dt.date.fromisocalendar(year, 1, 1)) + 7 * (week - 1) if week <= 53 else math.nan
    if "quarter" in parts:
        return _serial(year, _QUARTERS[parts["quarter"]], 1)
    month = _MONTHS.get(parts["name"], 0) if "name" in parts else int(parts.get("month") or 1)
    return _serial(year, month, int(parts.get("day") or 1))


def _full_year(digits: str) -> int:
    """As Excel reads it: 00 to 29 are in this century."""
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 30 else 1900)


def _serial(year: int, month: int, day: int) -> float:
    try:
        return to_serial(dt.date(year, month, day))
    except (ValueError, OverflowError):
        return math.nan

"""A value that two conventions may read differently, such as 1,234 or 01/02/2024."""

from typing import NamedTuple


class Twofold(NamedTuple):
    first: float  # with a decimal point, or day first; NaN if it cannot be read so
    second: float  # with a decimal comma, or month first
    shows: str | None = None  # the convention that its spelling gives away

    @classmethod
    def sure(cls, value: float, shows: str | None = None) -> "Twofold":
        return cls(value, value, shows)

    @property
    def is_ambiguous(self) -> bool:
        return self.shows is None and self.first != self.second

"""What a forecasting model knows about its series."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Series:
    """The model sheet stores each field by name: a str, int, float or bool, or a tuple of one of these."""

    window: int

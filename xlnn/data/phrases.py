"""Counts and names as a sentence gives them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    """Such as: "a", "b" and "c"."""
    items = [f'"{name}"' for name in names[:most]]
    if len(names) > most:
        items.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))

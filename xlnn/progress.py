"""How a long job tells its caller where it is. The caller owns display and cancellation."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    done: float  # from 0 to 1
    text: str  # such as "epoch 12, validation error 0.31"


# Called about every 0.1 s, on the caller's thread. Returning True stops the job, which keeps its best result.
Watch = Callable[[Progress], bool]


def unwatched(progress: Progress) -> bool:
    return False

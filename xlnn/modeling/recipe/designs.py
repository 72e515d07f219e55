"""The networks that the recipe tries. They differ on purpose, since no one of them suits every table."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil, sqrt
from typing import Any

from xlnn.settings import Settings

NARROWEST = 8
LARGE = 10_000  # rows; beyond this, batches grow in place of the number of steps


@dataclass(frozen=True)
class Design:
    hidden: tuple[int, ...]
    ramps: int  # the most for one column
    steps: int  # for 1,000 rows. They grow with the square root of the rows.
    rate: float
    decay: float
    activation: str = "silu"
    dropout: float = 0.0
    sparsity: float = 0.0  # pulls the first layer's weights to exactly zero
    huber: float | None = None  # an error past this many standard deviations pulls no harder
    batch: int = 32

    def layers(self, outputs: int, classes: bool) -> str:
        dropout = f", dropout {self.dropout}" if self.dropout else ""
        hidden = [f"dense {units} {self.activation}{dropout}" for units in self.hidden]
        return ", ".join([*hidden, f"dense {outputs} {'softmax' if classes else 'linear'}"])

    def weight_count(self, inputs: int, outputs: int) -> int:
        return sum((fan_in + 1) * units for fan_in, units in pairwise((inputs, *self.hidden, outputs)))

    def within(self, weights: int, inputs: int, outputs: int) -> "Design":
        """With its first and last hidden layers narrowed, as far as that brings it down to these weights."""
        first, last = (max(weights // size // NARROWEST, 1) * NARROWEST for size in (inputs, outputs))
        hidden = [min(self.hidden[0], first), *self.hidden[1:]]
        return replace(self, hidden=(*hidden[:-1], min(hidden[-1], max(last, 2 * NARROWEST))))

    def options(self, settings: Settings, rows: int, classes: bool) -> dict[str, Any]:
        """For NN.fit. What the user has set comes first."""
        batch = settings.batch_size
        if batch is None:
            batch = self.batch * min(ceil(sqrt(rows / LARGE)), 4)
        samples = self.steps * self.batch * sqrt(max(rows, 100) / 1000)
        return {
            "epochs": settings.epochs or ceil(samples / max(rows, self.batch)),
            "batch_size": batch if settings.batch_size is not None else ceil(rows / ceil(rows / batch)),
            "learning_rate": settings.learning_rate or self.rate,
            "weight_decay": self.decay if settings.weight_decay is None else settings.weight_decay,
            "schedule": "cosine",
            "warm_up": 0.05,
            "beta2": 0.95,
            "input_scale_rate": 3,
            "input_scale_decay": 0.05,
            "sparsity": self.sparsity,
            "huber": None if classes else self.huber,
            "parallel": False,
        }

    def describe(self, settings: Settings, rows: int, classes: bool) -> str:
        chosen = self.options(settings, rows, classes)
        extras = {"dropout": self.dropout, "sparsity": self.sparsity, "Huber": chosen["huber"]}
        return ", ".join(
            [
                f"{'-'.join(map(str, self.hidden))} {self.activation}",
                f"up to {self.ramps} ramps" if self.ramps else "no ramps",
                f"{chosen['epochs']:,} epochs",
                f"rate {chosen['learning_rate']:g}",
                f"decay {chosen['weight_decay']:g}",
                *(f"{name} {value:g}" for name, value in extras.items() if value),
            ]
        )


EXACT = Design(
    (32, 32), ramps=0, steps=3000, rate=0.02, decay=0.01
)  # for a table too small to hold rows out of
RECIPE = (
    Design((32, 32), ramps=24, steps=1500, rate=0.02, decay=0.15, dropout=0.1, huber=0.1),
    Design((32, 32, 32), ramps=12, steps=3000, rate=0.01, decay=0.05, huber=0.1),
    Design((32, 64), ramps=4, steps=700, rate=0.005, decay=0.4, sparsity=0.1, huber=0.3),
    Design((32, 64), ramps=0, steps=1500, rate=0.01, decay=0.05),
)
SEARCH = RECIPE + tuple(
    Design(hidden, ramps, steps, 0.01, decay, sparsity=sparsity, huber=huber)
    for hidden, huber in (((64,), None), ((48, 48, 48), 0.3))
    for ramps in (0, 8, 24)
    for steps, decay, sparsity in ((500, 0.3, 0.05), (2000, 0.15, 0.05), (6000, 0.05, 0.0))
)

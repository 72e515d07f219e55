"""How to cut a network's work into parts for threads, and into pieces that stay in cache."""

from collections.abc import Sequence
from math import prod

from xlnn.engine.layout import Design, padded
from xlnn.engine.stages import GATE_BLOCKS

WORTH_A_THREAD = 250_000  # multiplications in one part's forward pass
MOST_PARTS = 8
CACHE = 80_000  # numbers that a core keeps near
MOST_ROWS = 256  # in a piece


class Cost:
    def __init__(self, layers: Sequence[Design]) -> None:
        self.weights = self.multiplications = 0  # the latter for one row's forward pass
        self.values = prod(layers[0].input_shape)  # that one row's passes touch
        for layer in layers:
            units, fan_in = layer.weight_shape
            is_lstm = layer.kind == "lstm"
            positions = layer.input_shape[0] if is_lstm else prod(layer.output_shape[:-1])
            self.weights += padded(units) * fan_in
            self.multiplications += positions * padded(units) * fan_in
            self.values += positions * padded(layer.output_shape[-1]) * (GATE_BLOCKS + 2 if is_lstm else 3)
            if layer.kind in ("conv", "lstm"):
                self.values += positions * (fan_in if layer.kind == "conv" else layer.input_shape[-1])

    def parts(self, rows: int) -> int:
        """Each part has a gradient of its own to add up, so it needs enough rows to repay that."""
        count = 1
        while count < MOST_PARTS:
            share = rows // (2 * count)
            work = share * self.multiplications
            least_rows, least_uses = (1, 12) if count == 1 else (32, 128)
            if share < least_rows or work < max(WORTH_A_THREAD, least_uses * self.weights):
                break
            count *= 2
        return count

    def capacity(self, rows: int) -> int:
        """Rows in one piece. Every piece reads all the weights, so large weights call for large pieces."""
        most = min(MOST_ROWS, max(CACHE, 4 * self.weights) // self.values) or 1
        pieces = -(-rows // most)
        return -(-rows // pieces)

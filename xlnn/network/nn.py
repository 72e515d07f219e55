"""The textbook network: it scales nothing, holds nothing out and runs every epoch unless told otherwise."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np

from xlnn.engine.layout import Layout, Shape, zeros
from xlnn.errors import NetworkError
from xlnn.network.initialise import initialise
from xlnn.network.layer import Layer
from xlnn.network.notation import parse_layers
from xlnn.network.shapes import place

Layers = str | Layer | Sequence[Layer | str]


class NN:
    """NN((28, 28, 1), "conv 8 5x5 relu, maxpool 2, dense 10 softmax")."""

    def __init__(self, input_shape: Sequence[int] | int, layers: Layers, seed: int = 0) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise NetworkError(f"The seed is {seed!r}, but it must be a whole number of at least 0.")
        self.seed = int(seed)
        self._build(input_shape, _listed(layers))
        self.initialise()

    def _build(self, input_shape: Sequence[int] | int, layers: Sequence[Layer]) -> None:
        self.layers = tuple(place(input_shape, layers))
        layout = Layout(self.layers)
        self._parameters = zeros(layout.size)
        for layer, views in zip(self.layers, layout.views(self._parameters), strict=True):
            layer.attach(*views)

    @property
    def input_shape(self) -> Shape:
        return self.layers[0].input_shape

    @property
    def output_shape(self) -> Shape:
        return self.layers[-1].output_shape

    @property
    def weight_count(self) -> int:
        """Weights and biases."""
        return sum(layer.weight_count for layer in self.layers)

    @property
    def text(self) -> str:
        return ", ".join(layer.text for layer in self.layers)

    def __repr__(self) -> str:
        return f"NN({self.input_shape}, {self.text!r})"

    def initialise(self, method: str | None = None, low: float = -0.05, high: float = 0.05) -> None:
        """Draw new weights from the seed: "he", "glorot", "zeros", or "uniform" from `low` to `high`."""
        rng = np.random.default_rng(self.seed)
        for layer in self.layers:
            initialise(layer, rng, method, low, high)
        self.samples_trained = 0

    def add_layer(self, layer: Layers) -> None:
        """Insert before the output layer, which is resized and drawn again. Earlier layers keep their weights."""
        *kept, output = self.layers
        self._build(self.input_shape, [*kept, *_listed(layer), output])
        for old, new in zip(kept, self.layers, strict=False):
            new.weights, new.bias = old.weights, old.bias
            old.attach(new.weights, new.bias)  # a caller may still hold it
        rng = np.random.default_rng([self.seed, len(self.layers)])
        for new in self.layers[len(kept) :]:
            initialise(new, rng)

    def copy(self) -> "NN":
        return copy(self)

    def __getstate__(self) -> tuple[Any, ...]:
        return self.input_shape, self.text, self.seed, self.samples_trained, self._parameters

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        input_shape, text, self.seed, self.samples_trained, parameters = state
        self._build(input_shape, parse_layers(text))
        self._parameters[:] = parameters


def _listed(layers: Layers) -> list[Layer]:
    listed: list[Layer] = []
    for item in [layers] if isinstance(layers, str | Layer) else layers:
        if not isinstance(item, str | Layer):
            raise NetworkError(f'{item!r} is not a layer. Give a Layer, or text such as "dense 64 relu".')
        listed += parse_layers(item) if isinstance(item, str) else [item]
    if not listed:
        raise NetworkError('No layer is given. Name at least one, such as "dense 1 linear".')
    return listed

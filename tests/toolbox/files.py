"""Toolbox files and their forward pass, written from the published layout with nothing from xlnn."""

import struct
from dataclasses import dataclass, field

import numpy as np

FULL, CONV, POOL = 1, 2, 3
SIGMOID, BIPOLAR, RELU, LEAKY, SOFTMAX, LINEAR, MAX_POOL, AVERAGE_POOL = range(1, 9)
ACTIVATIONS = {
    SIGMOID: lambda s: 1 / (1 + np.exp(-s)),
    BIPOLAR: lambda s: (1 - np.exp(-s)) / (1 + np.exp(-s)),
    RELU: lambda s: np.where(s > 0, s, 0),
    LEAKY: lambda s: np.where(s > 0, s, 0.01 * s),
    SOFTMAX: lambda s: np.exp(s) / np.exp(s).sum(),
    LINEAR: lambda s: s,
}


@dataclass
class OldLayer:
    kind: int
    units: int
    activation: int
    sizes: tuple

    def __post_init__(self):
        rng = np.random.default_rng([self.units, *self.sizes])
        count = 1 if self.kind == POOL else self.units
        self.biases, self.weights = rng.uniform(-1, 1, count), rng.uniform(-0.6, 0.6, (count, *self.sizes))

    def forward(self, x):
        if self.kind == FULL:
            sums = [b + np.sum(w.ravel() * x.ravel()) for b, w in zip(self.biases, self.weights, strict=True)]
            return ACTIVATIONS[self.activation](np.array(sums))
        (height, width, channels), (down, across, _) = x.shape, self.sizes
        if self.kind == POOL:
            out = np.zeros((round(height / down), round(width / across), channels))
            for i, j, c in np.ndindex(out.shape):
                out[i, j, c] = max(0, *x[i * down : (i + 1) * down, j * across : (j + 1) * across, c].flat)
            return out
        out = np.zeros((height - down + 1, width - across + 1, self.units))
        for i, j, u in np.ndindex(out.shape):
            out[i, j, u] = max(0, self.biases[u] + np.sum(self.weights[u] * x[i : i + down, j : j + across]))
        return out


@dataclass
class OldNetwork:
    shape: tuple  # three sizes make a .cnn
    layers: list  # the last is the output layer
    name: str = "demo"
    author: str = ""
    encoding: str = "gbk"
    settings: list = field(default_factory=lambda: [3, 0.02, 0.1, 10**6, 1000, 0.9, 0.95, 0.11, 0.12, 0.3, 2])

    def forward(self, row):
        x = np.reshape(row, self.shape)
        for layer in self.layers:
            x = layer.forward(x)
        return x

    def bytes(self):
        *hidden, output = self.layers
        data = struct.pack("<di", 42370.75, len(self.author)) + self.author.encode(self.encoding)
        data += struct.pack("<di", 42005.5, len(self.name)) + self.name.encode(self.encoding)
        data += struct.pack(f"<Bi{len(self.shape)}i", 1, 1, *self.shape)
        data += struct.pack("<iBii", output.units, output.activation, len(hidden), 12345)
        data += struct.pack("<BddiidddddB", *self.settings)
        for layer in hidden:
            if len(self.shape) == 3:
                data += struct.pack("<BiBB3i", layer.kind, layer.units, layer.activation, 3, *layer.sizes)
            else:
                data += struct.pack("<iB", layer.units, layer.activation)
        for layer in self.layers:
            for bias, weights in zip(layer.biases, layer.weights, strict=True):
                data += struct.pack(f"<{1 + weights.size}d", bias, *weights.flat)
        return data


def dense(hidden=SIGMOID, output=LINEAR, **details):
    layers = [
        OldLayer(FULL, 5, hidden, (3,)),
        OldLayer(FULL, 4, BIPOLAR, (5,)),
        OldLayer(FULL, 2, output, (4,)),
    ]
    return OldNetwork((3,), layers, **details)


def convolutional():
    """The activation codes of its convolution and pooling are ones that the toolbox ignores."""
    layers = [
        OldLayer(CONV, 3, SIGMOID, (3, 2, 2)),  # 5x9x3
        OldLayer(POOL, 3, AVERAGE_POOL, (2, 3, 1)),  # 2x3x3
        OldLayer(CONV, 4, RELU, (1, 2, 3)),  # 2x2x4
        OldLayer(FULL, 6, LEAKY, (2, 2, 4)),
        OldLayer(FULL, 3, SOFTMAX, (6, 1, 1)),
    ]
    return OldNetwork((7, 10, 2), layers)

"""out = f(x), and d_x = d_out * f'(x)."""

from math import inf

from xlnn.engine.kernels.language import Vector, inline
from xlnn.engine.kernels.maths import exp, sigmoid, softplus, tanh
from xlnn.engine.kernels.vectors import first, largest, load, padded, splat, store, total, where
from xlnn.engine.layout import ACTIVATIONS, LANES, Floats
from xlnn.engine.stages import Activation

RELU, LEAKY, SIGMOID, TANH, BIPOLAR, SOFTMAX, SILU, SOFTPLUS = (
    ACTIVATIONS.index(name)
    for name in ("relu", "leaky", "sigmoid", "tanh", "bipolar", "softmax", "silu", "softplus")
)
LEAK = 0.01


@inline
def _value(function: int, x: Vector) -> Vector:
    if function == RELU:
        return where(x < 0.0, 0.0, x)
    if function == LEAKY:
        return where(x < 0.0, LEAK * x, x)
    if function == SIGMOID:
        return sigmoid(x)
    if function == TANH:
        return tanh(x)
    if function == BIPOLAR:
        return tanh(0.5 * x)
    if function == SILU:
        return x * sigmoid(x)
    if function == SOFTPLUS:
        return softplus(x)
    return exp(x)


@inline
def _slope(function: int, x: Vector, out: Vector) -> Vector:
    if function == RELU:
        return where(out > 0.0, 1.0, 0.0)
    if function == LEAKY:
        return where(out > 0.0, 1.0, LEAK)
    if function == SIGMOID:
        return out * (1.0 - out)
    if function == TANH:
        return 1.0 - out * out
    if function == BIPOLAR:
        return 0.5 * (1.0 - out * out)
    if function == SILU:
        return out + sigmoid(x) * (1.0 - out)
    if function == SOFTPLUS:
        return sigmoid(x)
    return out


@inline
def peak(x: Floats, count: int) -> Vector:
    """The largest of `count` numbers, in every lane."""
    most = where(first(count), load(x, 0), -inf)
    for at in range(LANES, count, LANES):
        value = where(first(count - at), load(x, at), -inf)
        most = where(value > most, value, most)
    return largest(most)


@inline
def _softmax(x: Floats, out: Floats, count: int) -> None:
    most, powers = peak(x, count), splat(0.0)
    for at in range(0, count, LANES):
        power = where(first(count - at), exp(load(x, at) - most), 0.0)
        store(out, at, power)
        powers += power
    powers = total(powers)
    for at in range(0, count, LANES):
        store(out, at, load(out, at) / powers)


@inline
def _softmax_backward(out: Floats, d_out: Floats, d_x: Floats, count: int) -> None:
    mean = splat(0.0)
    for at in range(0, count, LANES):
        mean += load(d_out, at) * load(out, at)
    mean = total(mean)
    for at in range(0, count, LANES):
        store(d_x, at, load(out, at) * (load(d_out, at) - mean))


@inline
def forward(layer: Activation, rows: int) -> None:
    x, out, function, pitch = layer.x, layer.out, layer.function, padded(layer.channels)
    if function == SOFTMAX:
        for position in range(rows * layer.positions):
            _softmax(x[position * pitch :], out[position * pitch :], layer.channels)
    else:
        for at in range(0, rows * layer.x_size, LANES):
            store(out, at, _value(function, load(x, at)))


@inline
def backward(layer: Activation, rows: int) -> None:
    x, out, d_x, d_out, function = layer.x, layer.out, layer.d_x, layer.d_out, layer.function
    if function == SOFTMAX:
        for position in range(rows * layer.positions):
            at = position * padded(layer.channels)
            _softmax_backward(out[at:], d_out[at:], d_x[at:], layer.channels)
    else:
        for at in range(0, rows * layer.x_size, LANES):
            store(d_x, at, load(d_out, at) * _slope(function, load(x, at), load(out, at)))

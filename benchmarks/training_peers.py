"""One epoch of the same network in each library, set up as that library runs fastest.

Each function takes a case and its rows, and returns the function to time.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from xlnn import NN

Epoch = Callable[[], object]


class Case(NamedTuple):
    shape: tuple[int, ...]
    layers: str
    optimizer: str
    batch: int
    batches: int

    @property
    def rate(self) -> float:
        return {"sgd": 0.01, "adam": 0.001}[self.optimizer]

    def network(self) -> NN:
        return NN(self.shape, self.layers)


def with_xlnn(case: Case, x: np.ndarray, labels: np.ndarray) -> Epoch:
    net = case.network()
    y = np.eye(net.output_shape[0], dtype=np.float32)[labels]
    return partial(
        net.fit, x, y, optimizer=case.optimizer, learning_rate=case.rate, batch_size=case.batch, epochs=1
    )


def with_sklearn(case: Case, x: np.ndarray, labels: np.ndarray) -> Epoch | None:
    from sklearn.neural_network import MLPClassifier

    if len(case.shape) > 1:
        return None
    sizes = [layer.size for layer in case.network().layers[:-1]]
    options = {"learning_rate_init": case.rate, "batch_size": case.batch, "momentum": 0, "max_iter": 1}
    return partial(MLPClassifier(sizes, solver=case.optimizer, **options).fit, x, labels)


def with_torch(case: Case, x: np.ndarray, labels: np.ndarray, threads: int | None = None) -> Epoch:
    import torch
    from torch import nn

    makers = {
        "dense": lambda layer: nn.Linear(layer.weight_shape[1], layer.size),
        "conv": lambda layer: nn.Conv2d(layer.input_shape[-1], layer.size, layer.window),
        "maxpool": lambda layer: nn.MaxPool2d(layer.window),
        "lstm": lambda layer: nn.LSTM(layer.input_shape[-1], layer.size, batch_first=True),
    }
    if threads:
        torch.set_num_threads(threads)
    layers = case.network().layers
    modules = nn.ModuleList([makers[layer.kind](layer) for layer in layers])
    if case.optimizer == "adam":
        optimizer = torch.optim.Adam(modules.parameters(), case.rate, fused=True)
    else:
        optimizer = torch.optim.SGD(modules.parameters(), case.rate)
    inputs = torch.from_numpy(x).movedim(-1, 1) if x.ndim == 4 else torch.from_numpy(x)
    batches = list(zip(inputs.split(case.batch), torch.from_numpy(labels).split(case.batch), strict=True))

    def epoch() -> None:
        for values, wanted in batches:
            for layer, module in zip(layers, modules, strict=True):
                values = module(values.flatten(1) if layer.kind == "dense" else values)
                values = values[0][:, -1] if layer.kind == "lstm" else values
                values = values.relu() if layer.activation == "relu" else values
            optimizer.zero_grad()
            nn.functional.cross_entropy(values, wanted).backward()
            optimizer.step()

    return epoch


def _jax_layer(layer: Any, x: Any, weights: Any, bias: Any) -> Any:
    import jax
    from jax import lax

    if layer.kind == "dense":
        return x.reshape(len(x), -1) @ weights + bias
    if layer.kind == "conv":
        kernels = weights.reshape(*layer.window, -1, layer.size)
        return (
            lax.conv_general_dilated(x, kernels, (1, 1), "VALID", None, None, ("NHWC", "HWIO", "NHWC")) + bias
        )
    if layer.kind == "maxpool":
        window = (1, *layer.window, 1)
        return lax.reduce_window(x, -np.inf, lax.max, window, window, "VALID")
    inputs = x.shape[-1]

    def step(state: Any, from_inputs: Any) -> Any:
        admit, forget, candidate, emit = jax.numpy.split(from_inputs + state[0] @ weights[inputs:], 4, 1)
        cell = jax.nn.sigmoid(forget) * state[1] + jax.nn.sigmoid(admit) * lax.tanh(candidate)
        return (jax.nn.sigmoid(emit) * lax.tanh(cell), cell), None

    start = jax.numpy.zeros((len(x), layer.size))
    return lax.scan(step, (start, start), x.swapaxes(0, 1) @ weights[:inputs] + bias)[0][0]


def with_jax(case: Case, x: np.ndarray, labels: np.ndarray) -> Epoch:
    """The whole epoch is one compiled scan."""
    import jax
    import optax

    layers, optimizer = case.network().layers, getattr(optax, case.optimizer)(case.rate)

    def loss(parameters: Any, values: Any, wanted: Any) -> Any:
        for layer, (weights, bias) in zip(layers, parameters, strict=True):
            values = _jax_layer(layer, values, weights, bias)
            values = jax.nn.relu(values) if layer.activation == "relu" else values
        return optax.softmax_cross_entropy_with_integer_labels(values, wanted).mean()

    def step(state: Any, batch: Any) -> Any:
        updates, memory = optimizer.update(jax.grad(loss)(state[0], *batch), state[1])
        return (optax.apply_updates(state[0], updates), memory), None

    parameters = jax.device_put([(layer.weights.T.copy(), layer.bias) for layer in layers])
    batches = jax.device_put((x.reshape(-1, case.batch, *case.shape), labels.reshape(-1, case.batch)))
    start, scan = (parameters, optimizer.init(parameters)), jax.jit(partial(jax.lax.scan, step))
    return lambda: jax.block_until_ready(scan(start, batches))


LIBRARIES = {
    "xlnn": with_xlnn,
    "JAX": with_jax,
    "PyTorch": with_torch,
    "PyTorch, 1 thread": partial(with_torch, threads=1),
    "scikit-learn": with_sklearn,
}

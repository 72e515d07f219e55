"""A slow float64 network in plain NumPy, written from the textbook, to check the kernels against."""

import numpy as np


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


ACTIVATIONS = {
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "leaky": lambda x: np.maximum(x, 0.01 * x),
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "bipolar": lambda x: 2 * sigmoid(x) - 1,
    "softmax": softmax,
    "silu": lambda x: x * sigmoid(x),
    "softplus": lambda x: np.logaddexp(0, x),
    "exp": np.exp,
}


def windows(layer, x):
    """(rows, *positions, places, channels)."""
    if layer.padding == "same":
        axes = zip(x.shape[1:-1], layer.window, layer.stride, strict=True)
        extra = [max((-(-size // step) - 1) * step + span - size, 0) for size, span, step in axes]
        x = np.pad(x, [(0, 0), *[(count // 2, count - count // 2) for count in extra], (0, 0)])
    views = np.lib.stride_tricks.sliding_window_view(x, layer.window, range(1, x.ndim - 1))
    views = views[:, *[slice(None, None, step) for step in layer.stride]]
    return views.reshape(*views.shape[: x.ndim], -1).swapaxes(-1, -2)


def lstm(layer, x, weights, bias):
    hidden = cell = np.zeros((len(x), layer.size))
    outputs = []
    for step in x.swapaxes(0, 1):
        admit, forget, candidate, emit = np.split(np.hstack([step, hidden]) @ weights.T + bias, 4, 1)
        cell = sigmoid(forget) * cell + sigmoid(admit) * np.tanh(candidate)
        hidden = sigmoid(emit) * np.tanh(cell)
        outputs.append(hidden)
    return np.stack(outputs, 1) if layer.sequence else hidden


def flat(net):
    """Each layer's weights, then its biases."""
    return np.concatenate([np.r_[layer.weights.ravel(), layer.bias] for layer in net.layers]).astype(float)


def is_weight(net):
    return np.concatenate([[1] * layer.weights.size + [0] * layer.bias.size for layer in net.layers])


def predict(net, x, parameters=None):
    x, left = np.asarray(x, float), flat(net) if parameters is None else parameters
    for layer in net.layers:
        weights, bias, left = np.split(left, [layer.weights.size, layer.weights.size + layer.bias.size])
        weights = weights.reshape(layer.weights.shape)
        if layer.kind == "dense":
            x = (x if len(layer.output_shape) > 1 else x.reshape(len(x), -1)) @ weights.T + bias
        elif layer.kind == "conv":
            patches = windows(layer, x)
            x = patches.reshape(*patches.shape[:-2], -1) @ weights.T + bias
        elif layer.kind == "lstm":
            x = lstm(layer, x, weights, bias)
        elif layer.kind != "dropout":
            x = (np.max if layer.kind == "maxpool" else np.mean)(windows(layer, x), -2)
        x = ACTIVATIONS[layer.activation](x)
    return x


def error(net, x, y, loss, parameters=None, row_weights=None):
    out = predict(net, x, parameters)
    if loss == "squared":
        terms = (out - y) ** 2 / 2
    elif net.layers[-1].activation == "softmax":
        terms = -y * np.log(out)
    else:
        terms = -y * np.log(out) - (1 - y) * np.log1p(-out)
    return np.average(terms.reshape(len(x), -1).sum(1), weights=row_weights)


def differences(function, at, directions=None):
    """Central finite differences along each direction: by default, each parameter."""
    directions = np.eye(len(at)) if directions is None else directions
    return np.array([(function(at + 1e-6 * way) - function(at - 1e-6 * way)) / 2e-6 for way in directions])


def problem(shape, layers, rows, seed=0):
    """A network with biases that are not zero, and rows for it."""
    from xlnn import NN

    rng, net = np.random.default_rng(seed), NN(shape, layers, seed)
    for layer in net.layers:
        layer.bias = rng.normal(0, 0.2, layer.bias.shape)
    x = rng.standard_normal((rows, *shape), "f4")
    return net, x, softmax(rng.standard_normal((rows, *net.output_shape), "f4"))


def engine_gradient(net, x, y, optimizer="sgd", **options):
    """What one step of rate 1 takes off the weights."""
    stepped = net.copy()
    history = stepped.fit(x, y, optimizer=optimizer, learning_rate=1, batch_size=0, epochs=1, **options)
    return history.training_error[0], flat(net) - flat(stepped)

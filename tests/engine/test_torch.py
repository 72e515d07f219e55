"""Convolution, pooling and LSTM against PyTorch. Run with -m torch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.engine.reference import engine_gradient, problem

pytestmark = pytest.mark.torch


def torch_layer(layer, x, weights, bias):
    import torch
    from torch.nn import functional

    if layer.kind == "dense":
        return functional.linear(x if len(layer.output_shape) > 1 else x.flatten(1), weights, bias)
    if layer.kind == "lstm":
        inputs = x.shape[-1]
        named = {"weight_ih_l0": weights[:, :inputs], "weight_hh_l0": weights[:, inputs:]}
        named |= {"bias_ih_l0": bias, "bias_hh_l0": torch.zeros_like(bias)}
        steps = torch.func.functional_call(torch.nn.LSTM(inputs, layer.size, batch_first=True), named, x)[0]
        return steps if layer.sequence else steps[:, -1]
    x, axes = x.movedim(-1, 1), len(layer.window)
    if layer.kind == "conv":
        kernels = weights.reshape(layer.size, *layer.window, -1).movedim(-1, 1)
        return getattr(functional, f"conv{axes}d")(x, kernels, bias, layer.stride, layer.padding).movedim(
            1, -1
        )
    return getattr(functional, f"{layer.kind[:3]}_pool{axes}d")(x, layer.window).movedim(1, -1)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize(
    ("shape", "layers"),
    [
        ((13, 11, 3), "conv 5 3x2 relu, maxpool 2x3, conv 9 2x3 tanh same, avgpool 2x1, dense 4"),
        ((12, 9, 2), "conv 4 4x3 sigmoid same, conv 3 3x2 stride 2x3"),
        ((17, 3), "conv 6 4 relu stride 2, maxpool 2, conv 2 2 same, avgpool 2"),
        ((6, 3), "lstm 11 sequence, lstm 5, dense 2"),
        ((5, 2), "lstm 9 sequence, dense 3"),
    ],
)
def test_outputs_and_gradients_agree(shape, layers):
    import torch

    net, x, y = problem(shape, layers, 10)
    out, parameters = torch.tensor(x), []
    for layer in net.layers:
        parameters += [
            torch.tensor(values.copy(), requires_grad=True) for values in (layer.weights, layer.bias)
        ]
        out = torch_layer(layer, out, *parameters[-2:])
        out = out if layer.activation == "linear" else getattr(torch, layer.activation)(out)
    (((out - torch.tensor(y)) ** 2).sum() / 2 / len(x)).backward()
    expected = np.concatenate([tensor.grad.numpy().ravel() for tensor in parameters if tensor.numel()])
    assert_allclose(net.predict(x), out.detach().numpy(), rtol=1e-5, atol=2e-6)
    assert_allclose(engine_gradient(net, x, y)[1], expected, rtol=1e-4, atol=2e-6)

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.engine import reference
from tests.engine.reference import differences, engine_gradient, flat, problem

SQUARED, ENTROPY = "squared", "cross_entropy"
NETWORKS = [
    *[((5,), f"dense 11 {name}, dense 3 {name}", SQUARED) for name in reference.ACTIVATIONS if name != "exp"],
    ((5,), "dense 4 exp, dense 2 tanh", SQUARED),
    ((5,), "dense 7 tanh, dense 11 softmax", ENTROPY),
    ((5,), "dense 7 tanh, dense 9 sigmoid", ENTROPY),
    ((3, 4, 2), "dropout 0, dense 7 tanh, dropout 0, dense 2", SQUARED),
    ((9, 3), "conv 5 3 tanh, conv 3 2 silu stride 2, dense 2", SQUARED),
    ((9, 2), "conv 3 4 tanh same, maxpool 2, conv 2 2 same, avgpool 3", SQUARED),
    ((7, 6, 2), "conv 3 3x2 relu, maxpool 2x1, conv 9 1x3 sigmoid, dense 3 softmax", ENTROPY),
    ((7, 5, 3), "conv 2 2x3 tanh same, conv 3 3x2 leaky stride 2x3 same, dense 2", SQUARED),
    ((7, 8, 1), "conv 10 2x2 tanh, avgpool 2x3, dropout 0, conv 2 2x1 softmax", ENTROPY),
    ((6, 7, 3), "maxpool 2x3, conv 2 2 tanh, dense 1", SQUARED),
    ((4, 3), "lstm 5, dense 2", SQUARED),
    ((1, 2), "lstm 1", SQUARED),
    ((4, 2), "lstm 7 sequence, lstm 3 sequence, dense 4 softmax", ENTROPY),
    ((7, 2), "conv 3 2 tanh, lstm 9 sequence, maxpool 2, lstm 2, dense 1", SQUARED),
]
LARGE = [
    ((301,), "dense 150 tanh, dense 77 silu, dense 19 softmax", 75),
    ((20,), "dense 131 tanh, dense 200 tanh, dense 3 softmax", 700),
    ((13, 11, 3), "conv 21 3x4 tanh same, avgpool 2, conv 35 3x2 tanh, dense 5 softmax", 37),
    ((9, 5), "lstm 37 sequence, lstm 70, dense 4 softmax", 41),
    ((3, 1), "lstm 140, dense 10 softmax", 1),
]


@pytest.mark.parametrize("rows", [2, 9])
@pytest.mark.parametrize(("shape", "layers", "loss"), NETWORKS)
def test_every_layer_kind_matches_finite_differences(shape, layers, loss, rows):
    net, x, y = problem(shape, layers, rows)
    weights = np.arange(1, rows + 1)
    error, gradient = engine_gradient(net, x, y, loss=loss, row_weights=weights)
    expected = differences(lambda at: reference.error(net, x, y, loss, at, weights), flat(net))
    assert_allclose(net.predict(x), reference.predict(net, x), rtol=1e-5, atol=2e-6)
    assert error == pytest.approx(reference.error(net, x, y, loss, row_weights=weights), rel=1e-5)
    assert_allclose(gradient, expected, rtol=1e-4, atol=2e-6)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum"])
@pytest.mark.parametrize(("shape", "layers", "rows"), LARGE)
def test_networks_cut_into_blocks_pieces_and_parts_match_finite_differences(shape, layers, rows, optimizer):
    net, x, y = problem(shape, layers, rows)
    directions = np.random.default_rng(1).standard_normal((4, net.weight_count))
    expected = differences(lambda at: reference.error(net, x, y, ENTROPY, at), flat(net), directions)
    assert_allclose(net.predict(x), reference.predict(net, x), rtol=1e-4, atol=1e-6)
    assert_allclose(directions @ engine_gradient(net, x, y, optimizer)[1], expected, rtol=1e-4, atol=2e-5)


def test_dropout_passes_the_gradient_through_the_values_that_it_kept():
    net, x, y = problem((3,), "dense 400 tanh, dropout 0.25, dense 1", 1)
    gradient = engine_gradient(net, x, y)[1]
    kept = gradient[1200:1600] != 0
    mask = np.r_[np.ones(1600), kept / 0.75, 1]  # dropping a value is scaling the weight that reads it
    expected = differences(lambda at: reference.error(net, x, y, SQUARED, at * mask), flat(net))
    assert kept.mean() == pytest.approx(0.75, abs=0.07)
    assert_allclose(gradient, expected, rtol=1e-4, atol=2e-6)

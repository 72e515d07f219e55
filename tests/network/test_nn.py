import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from xlnn import NN, Layer
from xlnn.errors import NetworkError


def test_a_unit_holds_the_live_parameters():
    net = NN(2, [Layer("dense", 3, "relu")])
    net.initialise("zeros")
    assert net.predict([[1, 2]]).tolist() == [[0, 0, 0]]
    unit = net.layers[0].units[1]
    unit.weights, unit.bias = [10, 100], 1
    assert net.predict([[1, 2]]).tolist() == [[0, 211, 0]]
    unit.weights[0] = 20
    unit.bias += 1
    assert net.predict([[1, 2]]).tolist() == [[0, 222, 0]]
    net.fit([[1, 2]], [[0, 0, 0]], epochs=1)
    assert unit.bias < 2
    with pytest.raises(NetworkError, match=r"shape \(3,\) cannot replace weights of shape \(2,\)"):
        unit.weights = [1, 2, 3]


def test_a_conv_unit_is_height_by_width_by_channels():
    net = NN((4, 5, 3), "conv 2 2x4")
    net.initialise("zeros")
    unit = net.layers[0].units[1]
    assert unit.weights.shape == (2, 4, 3)
    unit.weights[1, 3, 2] = 1
    image = np.arange(60).reshape(1, 4, 5, 3)
    assert_array_equal(net.predict(image)[..., 1], image[:, 1:, 3:, 2])


def test_an_lstm_unit_has_a_row_for_each_gate():
    layer = NN((6, 2), "lstm 3").layers[0]
    assert [unit.bias.tolist() for unit in layer.units] == [[0, 1, 0, 0]] * 3
    layer.units[2].weights = np.full((4, 5), 7)
    assert np.flatnonzero((layer.weights == 7).all(1)).tolist() == [2, 5, 8, 11]


def test_a_new_layer_goes_before_the_output_layer_and_resizes_it():
    net = NN(4, "dense 3 softmax")
    net.add_layer("dense 6 relu")
    held = net.layers[0]
    held.bias = 5
    unit = held.units[0]
    net.add_layer(Layer("dense", 2, "tanh"))
    assert net.text == "dense 6 relu, dense 2 tanh, dense 3 softmax"
    assert net.weight_count == 6 * 5 + 2 * 7 + 3 * 3
    held.bias[1], unit.bias = 6, 4
    assert net.layers[0].bias.tolist() == [4, 6, 5, 5, 5, 5]
    with pytest.raises(NetworkError):
        net.add_layer("maxpool 2")
    assert net.predict(np.ones((1, 4))).sum() == pytest.approx(1)


def test_first_weights():
    net = NN(300, "dense 100 relu, dense 200 tanh")
    assert net.layers[0].weights.var() == pytest.approx(2 / 300, rel=0.03)
    assert net.layers[1].weights.var() == pytest.approx(2 / (100 + 200), rel=0.03)
    assert_array_equal(net.parameters, NN(300, net.text).parameters)
    assert (net.parameters != NN(300, net.text, seed=1).parameters).any()
    net.initialise("uniform")
    assert 0.049 < abs(net.parameters).max() <= 0.05
    net.initialise("uniform", 2, 3)
    assert all(2 <= layer.bias.min() < layer.weights.max() <= 3 for layer in net.layers)
    with pytest.raises(NetworkError, match="lower limit first"):
        net.initialise("uniform", 3, 2)


@pytest.mark.parametrize("duplicate", [NN.copy, copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_copy_answers_alike_and_trains_apart(duplicate):
    net, x = NN((5, 2), "conv 3 2 same, dropout 0.1, lstm 2, dense 1", seed=3), np.ones((2, 5, 2))
    net.fit(x, [1, 1], epochs=2)
    twin, before = duplicate(net), net.predict(x)
    assert_array_equal(twin.predict(x), before)
    twin.fit(x, [1, 1], epochs=1)
    assert_array_equal(net.predict(x), before)
    assert (net.samples_trained, twin.samples_trained) == (4, 6)

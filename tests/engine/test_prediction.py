from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.engine import reference
from tests.engine.reference import problem
from xlnn import NN


def identity(width, activation):
    net = NN(width, f"dense {width} {activation}")
    net.layers[0].weights = np.eye(width)
    return net


@pytest.mark.parametrize("name", sorted(set(reference.ACTIVATIONS) - {"softmax"}))
def test_activations_are_accurate_from_tiny_to_huge_inputs(name):
    sizes = np.geomspace(1e-20, 80 if name == "exp" else 1e30, 3000)
    x = np.r_[-sizes, 0, sizes, np.linspace(-20, 20, 4001)].astype("f4")
    exact = (
        np.tanh(x.astype(float) / 2) if name == "bipolar" else reference.ACTIVATIONS[name](x.astype(float))
    )
    assert_allclose(identity(1, name).predict(x)[:, 0], exact, rtol=1e-6, atol=1e-35)
    assert np.isnan(identity(1, name).predict([np.nan])).all()


@pytest.mark.parametrize(
    ("output", "target", "expected"),
    [("softmax", [0, 1, 0], 2e6), ("softmax", [1, 0, 0], 0), ("sigmoid", [0, 1, 1], 2e6 + np.log(2))],
)
def test_cross_entropy_is_exact_where_probabilities_round_to_zero(output, target, expected):
    net, x = identity(3, output), [[1e6, -1e6, 0]]
    assert_array_equal(net.predict(x), [[1, 0, 0.5 * (output == "sigmoid")]])
    history = net.fit(x, [target], loss="cross_entropy", epochs=1)
    assert history.training_error[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("shape", "layers"),
    [
        ((3,), "dense 5 sigmoid, dense 2 softmax"),
        ((300,), "dropout 0.5, dense 171 silu, dense 90 tanh, dense 11 softmax"),
        ((9, 8, 3), "conv 19 3 relu same, maxpool 2, conv 4 2x3 tanh, dense 1"),
        ((5, 2), "lstm 33 sequence, dense 3"),
    ],
)
def test_an_answer_does_not_depend_on_the_rows_beside_it(shape, layers):
    net, x, _ = problem(shape, layers, 700)
    together = net.predict(x)
    x[40] = np.nan
    for count in (*range(1, 15), 33):
        assert_array_equal(net.predict(x[count // 7 : count // 7 + count]), together[count // 7 :][:count])
    assert_array_equal(np.delete(net.predict(x), 40, 0), np.delete(together, 40, 0))


@given(st.integers(1, 280), st.integers(1, 150), st.integers(1, 40))
def test_products_of_any_size_match_numpy(inputs, units, rows):
    net, x, y = problem((3,), f"dense {inputs}, dense {units}", rows)
    first, second = net.layers
    hidden = x @ first.weights.T + first.bias
    d_out = (hidden @ second.weights.T + second.bias - y) / rows
    d_hidden = d_out @ second.weights
    expected = np.r_[(d_hidden.T @ x).ravel(), d_hidden.sum(0), (d_out.T @ hidden).ravel(), d_out.sum(0)]
    assert_allclose(reference.engine_gradient(net, x, y)[1], expected, rtol=1e-4, atol=1e-5)


def test_threads_may_share_a_network():
    net, x, _ = problem((30,), "dense 50 tanh, dense 2", 4000)
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(np.vstack(list(pool.map(net.predict, np.split(x, 40)))), net.predict(x))


def test_rows_may_come_in_any_layout_or_number():
    net, x, _ = problem((4, 3, 1), "conv 2 2, dense 2", 6)
    expected = net.predict(x)
    for rows in (x[..., 0], x.reshape(6, 12), np.asfortranarray(x), x.astype(">f8"), x.tolist()):
        assert_array_equal(net.predict(rows), expected)
    assert net.predict(x[:0]).shape == (0, 2)


def test_a_network_may_have_no_weights():
    x = np.arange(24).reshape(2, 4, 3)
    assert_array_equal(NN((4, 3), "dropout 0.5").predict(x), x)
    assert_array_equal(NN((4, 3), "maxpool 2").predict(x), x[:, 1::2])


def test_python_keeps_its_denormals_after_a_call():
    identity(1, "linear").predict([1])
    assert np.float32(1e-30) * np.float32(1e-10) > 0

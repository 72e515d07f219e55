import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xlnn import NN, Layer
from xlnn.errors import NetworkError
from xlnn.network.notation import ACTIVATIONS, parse_layers
from xlnn.network.shapes import plan

sizes = st.integers(1, 9)
windows = st.lists(sizes, min_size=1, max_size=2).map(tuple)
activations = st.sampled_from(ACTIVATIONS)
paddings = st.sampled_from(["valid", "same"])
layers = st.one_of(
    st.builds(Layer, st.just("dense"), sizes, activations),
    st.builds(Layer, st.just("conv"), sizes, activations, window=windows, stride=windows, padding=paddings),
    st.builds(Layer, st.sampled_from(["maxpool", "avgpool"]), window=windows),
    st.builds(Layer, st.just("lstm"), sizes, sequence=st.booleans()),
    st.builds(Layer, st.just("dropout"), rate=st.floats(0, 1, exclude_max=True)),
)
WORDS = "dense conv maxpool lstm dropout relu same stride padding sequence none"
WORDS += " , ; x = % 0 2 3x3 .5 -1 nan 1e9 ９"


@given(st.lists(layers, max_size=5))
def test_text_parses_back(given_layers):
    assert parse_layers(", ".join(layer.text for layer in given_layers)) == given_layers


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=8).map(" ".join))
def test_any_text_gives_layers_or_a_network_error(text):
    with suppress(NetworkError):
        parsed = parse_layers(text)
        assert len(plan((6, 5, 2), parsed)) == len(parsed)


def test_text_as_people_type_it():
    typed = " Conv ８ 5 × 3 RELU stride=2 padding same，MaxPool 2;\r\ndropout 10%、dense  4,"
    expected = ["conv 8 5x3 relu stride 2 same", "maxpool 2", "dropout 0.1", "dense 4 linear"]
    assert [layer.text for layer in parse_layers(typed)] == expected
    assert parse_layers("None") == parse_layers(" ") == []


def test_shapes_and_weight_counts():
    text = "conv 8 5x3 relu, maxpool 2, conv 4 3 same stride 2, dense 10"
    expected = [((24, 18, 8), 8 * 46), ((12, 9, 8), 0), ((6, 5, 4), 4 * 73), ((10,), 10 * 121)]
    assert plan((28, 20, 3), parse_layers(text)) == expected
    text = "lstm 5 sequence, dropout 0.1, dense 3, lstm 2"
    assert plan((7, 4), parse_layers(text)) == [((7, 5), 200), ((7, 5), 0), ((7, 3), 18), ((2,), 48)]


@pytest.mark.parametrize(
    ("shape", "text", "index", "message"),
    [
        ((4,), "dense 3, dens 2", 1, "start with one of dense, conv"),
        ((4,), "dense 0", 0, "at least 1"),
        ((4,), "dense 2.5", 0, "whole number of units"),
        ((4,), "dense 3 rleu", 0, '"rleu" is not understood.*relu'),
        ((4,), "dense 3 relu dense 2", 0, "comma between layers"),
        ((4,), "dropout 1", 0, "rate from 0"),
        ((4,), "conv 3 2", 0, "flat row of 4"),
        ((4, 2), "conv 3 relu", 0, "window size"),
        ((4, 2), "conv 3 2x2", 0, "shape 4x2x1 for an image"),
        ((4, 2), "lstm 3, lstm 2", 1, 'add "sequence"'),
        ((4, 2), "lstm 3 relu", 0, "takes no activation"),
        ((8, 8, 1), "conv 2 5, maxpool 2, conv 2 3", 2, "3x3 window does not fit in its 2x2 input"),
        ((4,), "dense 2, dense 1000000000", 1, "3,000,000,010 weights. The limit is 10,000,000"),
        ((999, 999, 1), "conv 999 1", 0, "working values"),
        ((8, 8, 1), "conv 1 3000x3000 same", 0, "working values"),
        ((9_999_999, 1), "lstm 1", 0, "working values"),
        ((4,), "dense 1," * 201, 200, "limit is 200"),
        ((4,), " " * 40_000, None, "limit is 32,767"),
        ((10**5, 10**5), "maxpool 2", None, "The input has"),
        ((1, 2, 3, 4), "dense 1", None, "input shape"),
        ((4,), "none", None, "at least one"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistakes_name_their_layer_before_anything_is_allocated(shape, text, index, message):
    tracemalloc.start()
    try:
        with pytest.raises(NetworkError, match=message) as caught:
            NN(shape, text)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()
    assert caught.value.layer == index

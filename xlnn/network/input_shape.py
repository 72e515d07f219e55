"""What a shape such as 8x8 means, given the layers that follow it."""

from collections.abc import Sequence

from xlnn.network.layer import Layer


def full_shape(shape: tuple[int, ...], layers: Sequence[Layer]) -> tuple[int, ...]:
    """Users leave out a single channel. Two sizes are an image, unless the first layer reads a sequence."""
    first = next((layer for layer in layers if layer.kind != "dropout"), None)
    if first is None or first.kind == "dense" or len(shape) == 3:
        return shape
    reads_steps = first.kind == "lstm" or (first.kind == "conv" and len(first.window) == 1)
    return shape if len(shape) == 2 and reads_steps else (*shape, 1)

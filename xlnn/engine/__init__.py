"""The compiled engine: networks described as data, and the kernels that train and run them."""

from xlnn.engine.native import is_compiled, warm_up

__all__ = ["is_compiled", "warm_up"]

"""Neural networks for people who live in Excel.

Names load on first use, so that `xlnn --help` and light buttons do not import Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xlnn.api import forecast, load, save, train
    from xlnn.errors import XlnnError
    from xlnn.modeling.model import Model
    from xlnn.network.layer import Layer, Unit
    from xlnn.network.nn import NN

__version__ = "0.1.0"
__all__ = ["NN", "Layer", "Model", "Unit", "XlnnError", "forecast", "load", "save", "train"]

_HOMES = {
    "NN": "network.nn",
    "Layer": "network.layer",
    "Unit": "network.layer",
    "Model": "modeling.model",
    "XlnnError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'xlnn' has no attribute {name!r}")
    return getattr(import_module(f"xlnn.{_HOMES.get(name, 'api')}"), name)

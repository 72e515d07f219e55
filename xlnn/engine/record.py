"""Records that Python fills in and the kernels read, each field in one 8-byte slot."""

from functools import cache
from typing import TYPE_CHECKING, Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
Offsets = NDArray[np.int32]
Counters = NDArray[np.int64]


class Record:
    """A field is a number, an array, another record or a list of records. Unset fields are zero.

    The kernels see arrays and records as bare addresses, so a record keeps alive whatever it points to.
    """

    def __init__(self, **values: object) -> None:
        kind: type = type(self)
        slots = np.zeros(len(fields(kind)), np.int64)
        vars(self).update(_integers=slots, _numbers=slots.view(np.float64), _address=slots.ctypes.data)
        for name, value in values.items():
            setattr(self, name, value)

    if not TYPE_CHECKING:  # so that type checkers still check the field names

        def __getattr__(self, name: str) -> Any:
            if name not in fields(type(self)):
                raise AttributeError(name)
            slot, hint = fields(type(self))[name]
            return vars(self)["_numbers" if hint is float else "_integers"].item(slot)

        def __setattr__(self, name: str, value: Any) -> None:
            slot, hint = fields(type(self))[name]
            held = vars(self)
            if hint not in (int, float, bool):
                held[name] = value
                if isinstance(value, list):
                    value = held[f"_{name}"] = np.array([address(item) for item in value], np.int64)
                value = address(value)
            held["_numbers" if hint is float else "_integers"][slot] = value


@cache
def fields(record: type) -> dict[str, tuple[int, Any]]:
    """Each field's slot and type. A subclass's fields follow its parent's."""
    return {name: (slot, hint) for slot, (name, hint) in enumerate(get_type_hints(record).items())}


def address(held: Record | NDArray[Any]) -> int:
    return int(held.ctypes.data if isinstance(held, np.ndarray) else vars(held)["_address"])

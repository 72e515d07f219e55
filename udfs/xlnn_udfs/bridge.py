"""xlwings, loaded quickly and safely."""

import atexit
import sys
from typing import Any


def import_xlwings() -> Any:
    """Without the optional libraries that it would spend a second loading."""
    hidden = [name for name in ("pandas", "polars", "matplotlib", "plotly") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import xlwings
    finally:
        for name in hidden:
            del sys.modules[name]
    if windows := sys.modules.get("xlwings._xlwindows"):
        atexit.unregister(windows.cleanup)  # it would kill every Excel that shows no workbook, unsaved or not
    return xlwings

"""The add-in as the installer leaves it on Windows, in a home folder of the caller's choosing."""

import sys
from functools import cache
from unittest.mock import patch

from tests.addin.stand_in import windows
from tests.addin.stand_in.system import windows_path

windows.load()  # before anything imports the functions, which xlwings decorates

from xlnn_workbook import builder, places  # noqa: E402

addin_bytes = cache(builder.addin_bytes)


def install(home):
    """HOME must name `home`. Returns the add-in's path."""
    for name in places.DLLS:
        (home / name).touch()
    settings = {"INTERPRETER_WIN": windows_path(sys.executable), "DLL_FOLDER": windows_path(home)}
    places.settings_path().parent.mkdir(exist_ok=True)
    with patch.object(places, "is_mac", lambda: False):
        places.settings_path().write_bytes(places.settings_bytes(settings))
    (home / "xlnn.xlam").write_bytes(addin_bytes())
    return home / "xlnn.xlam"

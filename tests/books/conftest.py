import tempfile

import pytest


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Locks and rescued results must not reach the real home and temporary folders."""
    home = tmp_path_factory.mktemp("home")
    for variable in "HOME", "USERPROFILE", "TMPDIR":
        monkeypatch.setenv(variable, str(home))
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    return home

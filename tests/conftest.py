import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder that holds real files under data/ and workbooks/. They are not part of the project."""
    folder = os.environ.get("XLNN_SHARED")
    if not folder:
        pytest.skip("XLNN_SHARED does not name a folder of real files")
    return Path(folder).resolve()

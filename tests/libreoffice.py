"""LibreOffice as an independent program that opens, recalculates and saves workbooks."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

SOFFICE = shutil.which("soffice")
needs_libreoffice = pytest.mark.skipif(not SOFFICE, reason="LibreOffice is not installed")


def convert(paths, folder, to="xlsx"):
    """Save each workbook again into `folder`. Starting is slow, so pass many at once."""
    with tempfile.TemporaryDirectory() as profile:
        start = [SOFFICE, f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        subprocess.run(
            [*start, "--convert-to", to, "--outdir", folder, *paths], check=True, capture_output=True
        )
    return [Path(folder, Path(path).stem + "." + to) for path in paths]

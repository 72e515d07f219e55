import csv
import io
from dataclasses import dataclass

import numpy as np
import pytest

from xlnn.cli import main


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.reader(io.StringIO(self.out)))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """The command line, in a scratch folder. It must succeed unless `status` says otherwise."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        result = Result(main([str(argument) for argument in arguments]), *capsys.readouterr())
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, rows):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def houses():
    """price = 3 * area - 2 * age, and 50 more in the north; a house is "大" if its area is over 60."""
    rng = np.random.default_rng(0)
    columns = (
        rng.uniform(20, 100, 150).round(1),
        rng.uniform(0, 30, 150).round(1),
        rng.choice(["north", "south"], 150),
    )
    rows = [
        [area, age, side, round(3 * area - 2 * age + 50 * (side == "north"), 1), "大" if area > 60 else "小"]
        for area, age, side in zip(*(column.tolist() for column in columns), strict=True)
    ]
    return [["area", "age", "side", "price", "size"], *rows]

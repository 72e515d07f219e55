"""Time and peak memory of train, with no settings, and of predict, on long tables. Not for Windows."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

XLNN = [sys.executable, "-m", "xlnn"]
CONVERT = "import sys; from xlnn.books.file import FileBook; FileBook(sys.argv[1]).save(sys.argv[2])"
HEADERS = [*(f"x{at}" for at in range(17)), "region", "day", "y"]
SIZES = (100_000, 1_000_000)
ROWS_AT_ONCE = 10_000  # a child's peak memory starts from this process's, which must stay small


def some_rows(count, rng):
    """Seventeen numbers, one of them with blanks, then a category, a date and the target."""
    x, region, day = rng.normal(size=(count, 17)), rng.integers(8, size=count), rng.integers(999, size=count)
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3:8].sum(axis=1) + region / 4 + rng.normal(0, 0.3, count)
    numbers = x.round(4).astype(object)
    numbers[rng.random(count) < 0.01, 8] = None
    days = (np.datetime64("2024-01-01") + day).astype(str)
    return zip(*numbers.T, (f"region {at}" for at in region), days, y.round(4).tolist(), strict=True)


def write_files(folder, rows):
    text, book, rng = folder / f"{rows}.csv", folder / f"{rows}.xlsx", np.random.default_rng(rows)
    with text.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADERS)
        for at in range(0, rows, ROWS_AT_ONCE):
            writer.writerows(some_rows(min(ROWS_AT_ONCE, rows - at), rng))
    subprocess.run([sys.executable, "-c", CONVERT, text, book], check=True)
    return text, book


def measure(what, *arguments):
    start = time.perf_counter()
    with tempfile.TemporaryFile() as messages:
        child = subprocess.Popen([*XLNN, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            messages.seek(0)
            sys.exit(messages.read().decode(errors="replace"))
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{what:40}{time.perf_counter() - start:7.1f} s {peak / 1e6:8,.0f} MB", flush=True)


def main(sizes=SIZES):
    subprocess.run([sys.executable, "-c", "from xlnn.engine import warm_up; warm_up()"], check=True)
    for rows in sizes:
        with tempfile.TemporaryDirectory() as name:
            for data in write_files(Path(name), rows):
                out, what = Path(name, f"model{data.suffix}.xlsx"), f"{rows:,} rows, {data.suffix}"
                measure(f"train {what}", "train", data, "--target", "y", "--out", out)
                measure(f"predict {what}", "predict", out, "--data", data)

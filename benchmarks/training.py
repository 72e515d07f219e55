"""Training speed beside JAX, PyTorch, scikit-learn and plain C: python -m benchmarks.training [CASE ...]

Each library runs in a fresh process. After one epoch to warm up, its figure is the median of at least three.
Inputs are standard normal, and the loss is softmax cross-entropy. It needs the `peers` extra, and `cc`.
"""

import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.training_peers import LIBRARIES, Case
from xlnn import NN
from xlnn.engine import warm_up

LENET = "conv 8 5x5 relu, maxpool 2, conv 16 5x5 relu, maxpool 2, dense 10 softmax"
ODD_LENET = "conv 6 3x3 relu, maxpool 2, conv 13 4x4 relu, maxpool 2, dense 7 softmax"
CASES = {
    "tiny": Case((4,), "dense 4 relu, dense 3 softmax", "sgd", 1, 20_000),
    "table": Case((20,), "dense 64 relu, dense 32 relu, dense 3 softmax", "adam", 32, 600),
    "wide": Case((784,), "dense 128 relu, dense 10 softmax", "adam", 128, 100),
    "conv": Case((28, 28, 1), LENET, "adam", 64, 100),
    "lstm": Case((24, 4), "lstm 32, dense 3 softmax", "adam", 32, 200),
    "lstm_online": Case((3, 1), "lstm 128, dense 10 softmax", "sgd", 1, 500),
    "tiny_odd": Case((7,), "dense 13 relu, dense 2 softmax", "adam", 1, 10_000),
    "table_odd": Case((13,), "dense 50 relu, dense 27 relu, dense 5 softmax", "adam", 21, 600),
    "wide_odd": Case((501,), "dense 203 relu, dense 7 softmax", "adam", 100, 100),
    "conv_odd": Case((21, 19, 3), ODD_LENET, "adam", 50, 60),
    "lstm_odd": Case((17, 3), "lstm 21, dense 5 softmax", "adam", 25, 200),
}


def rows_per_second(library: str, case: Case) -> float | None:
    warnings.simplefilter("ignore")  # one epoch never converges
    rng, rows = np.random.default_rng(0), case.batch * case.batches
    x = rng.standard_normal((rows, *case.shape), np.float32)
    epoch = LIBRARIES[library](case, x, rng.integers(case.network().output_shape[0], size=rows))
    if epoch is None:
        return None
    epoch()
    ends = [time.perf_counter()]
    while len(ends) < 4 or ends[-1] - ends[0] < 1:
        epoch()
        ends.append(time.perf_counter())
    return rows / float(np.median(np.diff(ends)))


def dense_operations(case: Case) -> int:
    """For one row: a multiplication and an addition per weight in each product. The first layer has two."""
    first, *rest = [layer.weights.size for layer in case.network().layers]
    return 2 * (2 * first + 3 * sum(rest))


def compare(name: str) -> str:
    case, speeds = CASES[name], []
    for library in LIBRARIES:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            speeds.append(process.submit(rows_per_second, library, case).result())
    ours, *peers = [speed or 0 for speed in speeds]
    if name.startswith("wide"):
        name += f" ({ours * dense_operations(case) / 1e9:.0f} GFLOP/s)"
    figures = " | ".join(f"{speed:,.0f}" if speed else "" for speed in speeds)
    return f"| {name} | {figures} | {ours / max(peers):.2f} |"


def iris_against_c() -> str:
    from sklearn.datasets import load_iris

    x, labels = load_iris(return_X_y=True)
    rows = np.random.default_rng(0).permutation(np.c_[(x - x.min(0)) / np.ptp(x, axis=0), np.eye(3)[labels]])[
        :100
    ]
    net = NN(4, "dense 4 sigmoid, dense 3 sigmoid")
    net.initialise("uniform", 0, 1)
    began = time.process_time()
    net.fit(
        rows[:, :4],
        rows[:, 4:],
        optimizer="sgd",
        learning_rate=0.1,
        batch_size=1,
        epochs=100_000,
        shuffle=False,
    )
    seconds = time.process_time() - began
    ours = f"Iris, ten million updates: xlnn {seconds:.2f} s"
    if not shutil.which("cc"):
        return f"{ours}. There is no C compiler to compare with."
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "iris"
        subprocess.run(["cc", "-O2", Path(__file__).with_name("iris.c"), "-o", program, "-lm"], check=True)
        printed = subprocess.check_output([program], input=" ".join(map(str, rows.flat)), text=True)
    in_c = float(printed.split()[0])
    return f"{ours}, C at -O2 {in_c:.2f} s: {seconds / in_c:.2f} times as long."


def main(names: Sequence[str] = ()) -> None:
    """Print a Markdown table of training rows per second. `names` picks cases, of which "iris" is one."""
    warm_up()
    print(f"| Rows per second | {' | '.join(LIBRARIES)} | xlnn / fastest peer |")
    print("|---" + "|--:" * (len(LIBRARIES) + 1) + "|")
    for name in names or CASES:
        if name != "iris":
            print(compare(name), flush=True)
    if not names or "iris" in names:
        print(f"\n{iris_against_c()}")


if __name__ == "__main__":
    main(sys.argv[1:])

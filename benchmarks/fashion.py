"""Accuracy and time on Fashion-MNIST: python -m benchmarks.fashion [FOLDER]

The data (Zalando Research, MIT licence) is four idx files, such as Debian's dataset-fashion-mnist installs.
"""

import gzip
import sys
import time
from pathlib import Path

import numpy as np

from xlnn import NN
from xlnn.engine import warm_up

FOLDER = Path("/usr/share/datasets/fashion-mnist")
LAYERS = "conv 16 3x3 relu, maxpool 2, conv 32 3x3 relu, maxpool 2, dense 96 relu, dense 10 softmax"
TRAINING = {"learning_rate": 0.008, "epochs": 4, "batch_size": 64, "schedule": "cosine", "warm_up": 0.1}


def read(folder: Path, part: str) -> tuple[np.ndarray, np.ndarray]:
    """Pixels from 0 to 1, and labels."""
    images = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28, 1) / np.float32(255)
    return pixels, np.frombuffer(labels, np.uint8, offset=8)


def main(folder: Path = FOLDER) -> None:
    (x, labels), (test_x, test_labels) = read(folder, "train"), read(folder, "t10k")
    net = NN((28, 28, 1), LAYERS)
    warm_up()
    began, began_cpu = time.perf_counter(), time.process_time()
    history = net.fit(x, np.eye(10, dtype=np.float32)[labels], **TRAINING)
    seconds, cpu = time.perf_counter() - began, time.process_time() - began_cpu
    accuracy = np.mean(net.predict(test_x).argmax(1) == test_labels)
    print(f"{net.text}: {net.weight_count:,} weights, {history.epochs} epochs")
    print(f"Fashion-MNIST test accuracy {accuracy:.2%} after {seconds:.1f} s ({cpu:.1f} s of processor time)")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:2]))

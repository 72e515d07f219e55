"""Ridge and logistic regression: the recipe's straight path, and the baseline that a report compares with."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Numbers = NDArray[np.floating]
PENALTIES = np.logspace(-7, 5, 25)
MOST_STEPS = 150


@dataclass(frozen=True)
class Linear:
    weights: Matrix  # (features, outputs)
    bias: Matrix  # (outputs,)
    classes: bool

    def predict(self, features: Numbers) -> Matrix:
        """(rows, outputs): numbers, or a probability per class."""
        sums: Matrix = features @ self.weights + self.bias
        return np.exp(log_softmax(sums)) if self.classes else sums


def fit_linear(
    features: Numbers, wanted: Numbers, classes: bool, row_weights: Numbers | None = None
) -> Linear:
    """`wanted` is (rows, outputs): numbers, or one 0/1 column per class."""
    return logistic(features, wanted, row_weights) if classes else ridge(features, wanted)


def ridge(features: Numbers, wanted: Numbers) -> Linear:
    """Least squares, with the penalty that has the least leave-one-out error for each output."""
    mean, axes, scores, energy = _principal_axes(features)
    level = wanted.mean(axis=0, dtype=np.float64)
    centered = wanted - level
    along = scores.T @ centered  # (axes, outputs)
    gains = 1 / (energy[:, None] + PENALTIES)  # (axes, penalties)
    freedom = np.maximum(1 - 1 / len(scores) - scores**2 @ gains, 1e-9)  # (rows, penalties)
    for output in range(wanted.shape[1]):
        misses = (centered[:, output, None] - scores @ (gains * along[:, output, None])) / freedom
        along[:, output] *= gains[:, np.argmin((misses**2).sum(axis=0))]
    weights = axes @ along
    return Linear(weights, level - mean @ weights, classes=False)


def logistic(
    features: Numbers, wanted: Numbers, row_weights: Numbers | None = None, penalty: float = 1.0
) -> Linear:
    """Softmax regression with `penalty` / 2 times the squared weights added to the summed cross-entropy."""
    from scipy.optimize import minimize

    mean, axes, scores, energy = _principal_axes(features)
    rows, classes = wanted.shape
    counts = np.ones((rows, 1)) if row_weights is None else row_weights[:, None]
    # In these units every direction curves about equally, so nearly collinear columns need no more steps.
    # The bias comes last. Its slight penalty keeps it finite for a class with no rows.
    penalties = np.append(np.full(len(energy), penalty), 1e-3)
    units = 1 / np.sqrt(0.05 * np.append(energy, rows) + penalties)
    scaled = np.column_stack([scores, np.ones(rows)]) * units
    pull = (penalties * units**2)[:, None]

    def loss_and_gradient(flat: Matrix) -> tuple[float, Matrix]:
        point = flat.reshape(-1, classes)
        logs = log_softmax(scaled @ point)
        loss = (pull * point**2).sum() / 2 - (counts * wanted * logs).sum()
        return loss, (scaled.T @ (counts * (np.exp(logs) - wanted)) + pull * point).ravel()

    options = {"maxiter": MOST_STEPS, "ftol": 1e-7}
    found = minimize(
        loss_and_gradient, np.zeros(len(units) * classes), jac=True, method="L-BFGS-B", options=options
    )
    point = found.x.reshape(-1, classes) * units[:, None]
    weights = axes @ point[:-1]
    return Linear(weights, point[-1] - mean @ weights, classes=True)


def log_softmax(sums: Matrix) -> Matrix:
    shifted = sums - sums.max(axis=1, keepdims=True)
    logs: Matrix = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return logs


def _principal_axes(features: Numbers) -> tuple[Matrix, Matrix, Matrix, Matrix]:
    """The mean, the axes (features, axes), each row's place along them, and each axis's sum of squares."""
    mean = features.mean(axis=0, dtype=np.float64)
    centered = features - mean
    if len(centered) < centered.shape[1]:
        axes = np.linalg.svd(centered, full_matrices=False)[2].T
    else:
        axes = np.linalg.eigh(centered.T @ centered)[1]
    scores = centered @ axes
    energy = (scores**2).sum(axis=0)
    real = energy > 1e-13 * energy.max()  # the rest is float32 rounding
    return mean, axes[:, real], scores[:, real], energy[real]

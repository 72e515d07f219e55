"""One run of training: it sets the compiled loop up, and comes back to Python between slices of it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, inf
from typing import Protocol

import numpy as np

from xlnn.engine import job as codes
from xlnn.engine import second_order
from xlnn.engine.examples import check_finite
from xlnn.engine.job import Samples
from xlnn.engine.layout import Design, Floats, Layout
from xlnn.engine.options import Options
from xlnn.engine.record import Doubles
from xlnn.engine.setup import set_up
from xlnn.errors import TrainingError
from xlnn.progress import Progress, Watch, unwatched

SLICE = 0.1  # seconds between returns to Python
FIRST_SLICE = 300_000_000  # multiplications, before any timing is known
STEP_OVERHEAD = 2_000  # multiplications that take as long
INTERRUPTED, TIME, CONVERGED = range(-3, 0)


@dataclass(frozen=True)
class History:
    """Errors are means over rows, one for each epoch. A training error is taken as the epoch runs."""

    training_error: Doubles
    validation_error: Doubles  # empty without validation rows
    best_epoch: int  # counted from 1; by validation error if there is one
    samples: int
    stopped: str  # which rule ended training, in words

    @property
    def epochs(self) -> int:
        return len(self.training_error)


class Network(Protocol):
    samples_trained: int

    @property
    def layers(self) -> Sequence[Design]: ...
    @property
    def parameters(self) -> Floats: ...


class Trainer:
    """Trains a network in place."""

    def __init__(
        self, network: Network, training: Samples, validation: Samples, options: Options, key: int
    ) -> None:
        layers, parameters = network.layers, network.parameters
        self._layers, self._parameters, self._options = layers, parameters, options
        self._network, self._samples_before = network, network.samples_trained
        self._runner, work = set_up(layers, parameters, training, validation, options, key)
        self._job, self._state = self._runner.job, self._runner.job.state
        self._first = self._state.best.copy()
        self._steps = max(1, FIRST_SLICE // (work + STEP_OVERHEAD))
        self._seconds = 0.0
        self._search: Iterator[float | None] | None = None
        if options.optimizer in ("lm", "scg"):
            self._search = second_order.search(self._runner, layers, options)

    @property
    def history(self) -> History:
        state = self._state
        validated = state.epoch if self._job.validation.count else 0
        errors = state.errors[: state.epoch].copy(), state.validation_errors[:validated].copy()
        return History(*errors, state.best_epoch, state.samples, self._reason())

    def advance(self, epochs: int | None = 1, watch: Watch = unwatched) -> bool:
        """Train for this many epochs, or all, with the GIL released. Returns whether any are left."""
        state, limit = self._state, self._options.max_seconds or inf
        self._job.pause_epoch = pause = self._options.epochs if epochs is None else state.epoch + epochs
        while not state.stopped and state.epoch < pause:
            self._run_slice(min(SLICE, limit - self._seconds))
            if watch is not unwatched and watch(self._progress()):
                self.stop()
            elif self._seconds >= limit:
                self.stop(TIME)
        if state.stopped == codes.DIVERGED:
            self._recover()
        self._publish()
        self._network.samples_trained = self._samples_before + state.samples
        return not state.stopped

    def stop(self, reason: int = INTERRUPTED) -> None:
        """End early. A part of an epoch counts as the last epoch."""
        if not self._state.stopped and self._state.row:
            self._runner.run(codes.CLOSE_EPOCH)
        self._state.stopped = self._state.stopped or reason

    def finish(self) -> History:
        """Go back to the best epoch, unless a run with no validation rows went its full course."""
        self.stop()
        state = self._state
        if state.stopped == codes.ACCURACY:  # an epoch with a lower error did not reach it
            state.best_epoch = state.epoch
        elif self._job.validation.count or state.stopped in (INTERRUPTED, codes.PATIENCE):
            self._runner.model.parameters[:] = state.best
        self.advance(0)
        return self.history

    def _run_slice(self, seconds: float) -> None:
        began, first_step = time.perf_counter(), self._state.step
        if self._search is None:
            self._runner.run(codes.TRAIN, self._steps if seconds == SLICE else self._steps // 10 + 1)
        else:
            self._run_search(self._search, began + seconds)
        taken = time.perf_counter() - began
        self._seconds += taken
        self._steps = ceil(SLICE * (self._state.step - first_step) / max(taken, 1e-6)) or 1

    def _run_search(self, search: Iterator[float | None], until: float) -> None:
        state, count = self._state, self._job.training.count
        with np.errstate(all="ignore"):
            for error in search:
                if error is not None:
                    state.row, state.error, state.samples = count, error * count, state.samples + count
                    self._runner.run(codes.CLOSE_EPOCH)
                if state.stopped or state.epoch >= self._job.pause_epoch or time.perf_counter() > until:
                    return
        state.stopped = CONVERGED

    def _publish(self) -> None:
        """With learned input scales the loop has its own parameters. Fold them into the network's."""
        if self._options.input_scale_rate:
            own, size = self._runner.model.parameters, len(self._parameters)
            self._parameters[:] = own[:size]
            weights = next(block for block, _ in Layout(self._layers).blocks(self._parameters) if block.size)
            weights *= own[size : size + len(weights), None]

    def _recover(self) -> None:
        """Keep the best epoch if it beats the first weights. Otherwise put those back, and explain."""
        job, parameters = self._job, self._runner.model.parameters
        errors = []
        for weights in (self._state.best, self._first):
            parameters[:] = weights
            errors.append(self._runner.run_rows(codes.SCORE, job.training, 0, job.training.count))
        self._publish()
        self._network.samples_trained = self._samples_before
        check_finite(job.training, "training")
        if job.validation.count:
            check_finite(job.validation, "validation")
        if not errors[0] < errors[1]:
            raise TrainingError(f"Training {self._reason()}. The weights are as they were.")
        parameters[:] = self._state.best

    def _progress(self) -> Progress:
        state, options, count = self._state, self._options, self._job.training.count
        samples = min(options.epochs * count, options.max_samples or inf)
        done = max(state.samples / samples, self._seconds / (options.max_seconds or inf))
        text = f"epoch {min(state.epoch + 1, options.epochs):,}"
        if state.epoch:
            kind = "validation" if self._job.validation.count else "training"
            text += f", {kind} error {state.validation_errors[state.epoch - 1]:.4g}"
        return Progress(min(done, 1.0), text)

    def _reason(self) -> str:
        options, epoch = self._options, self._state.epoch
        lower_rate = f"a learning rate under {options.rate:g}, " if options.rate else ""
        return {
            codes.RUNNING: "",
            codes.EPOCHS: f"finished all {epoch:,} epochs" if epoch > 1 else "finished its one epoch",
            codes.SAMPLES: f"reached the limit of {self._state.samples:,} samples",
            codes.ERROR: f"the training error fell under {options.stop_error}",
            codes.VALIDATION_ERROR: f"the validation error fell under {options.stop_validation_error}",
            codes.ACCURACY: f"the validation accuracy reached {options.stop_validation_accuracy}",
            codes.PATIENCE: f"no improvement for {options.patience} epochs (patience)",
            codes.DIVERGED: f"diverged in epoch {epoch + 1:,}: the error grew without limit. "
            f"Try {lower_rate}scaled inputs and targets, or clipping",
            INTERRUPTED: "interrupted, keeping the best weights so far",
            TIME: f"reached the time limit of {options.max_seconds} seconds",
            CONVERGED: "no step could lower the error further",
        }[self._state.stopped]

"""The training loop, and the one function that Python calls."""

from math import inf, sqrt

from xlnn.engine import job as codes
from xlnn.engine.job import Job
from xlnn.engine.kernels.language import inline, kernel
from xlnn.engine.kernels.passes import differentiate
from xlnn.engine.kernels.schedules import learning_rate
from xlnn.engine.kernels.sharing import assist, share, share_rows
from xlnn.engine.kernels.system import FLUSH_DENORMALS, float_mode, set_float_mode
from xlnn.engine.kernels.vectors import copy, load, number, scramble, splat, total
from xlnn.engine.layout import LANES, Floats
from xlnn.engine.record import Offsets

EXPLOSION = 1e6  # an error this many times the first epoch's has diverged


@inline
def _shuffle(order: Offsets, count: int, key: int) -> None:
    for last in range(count - 1, 0, -1):
        other = scramble(key + last) * (last + 1) >> 32
        order[last], order[other] = order[other], order[last]


@inline
def _update(job: Job) -> None:
    model, optimizer = job.model, job.optimizer
    if optimizer.clip:
        share(job, codes.SQUARE)
        squares = 0.0
        for index in range(model.part_count):
            squares += model.parts[index].squares
        optimizer.shrink = min(1.0, optimizer.clip / sqrt(squares))
    optimizer.momentum_power *= optimizer.momentum
    optimizer.beta2_power *= optimizer.beta2
    share(job, codes.UPDATE)


@inline
def _step(job: Job) -> None:
    state, optimizer = job.state, job.optimizer
    rows = min(job.batch_size, job.training.count - state.row, job.rules.samples - state.samples)
    optimizer.rate = learning_rate(job)
    factor = (-optimizer.rate if job.model.in_place else 1.0) / rows
    state.error += share_rows(job, codes.LEARN, job.training, state.row, state.row + rows, factor)
    if not job.model.in_place:
        _update(job)
    state.row += rows
    state.samples += rows
    state.step += 1


@inline
def _is_finite(values: Floats, count: int) -> bool:
    zero_or_nan = splat(0.0)
    for at in range(0, count, LANES):
        zero_or_nan += load(values, at) * 0.0
    return number(total(zero_or_nan)) == 0


@inline
def _rule_met(job: Job, error: float, validation_error: float) -> int:
    model, state, rules = job.model, job.state, job.rules
    if error < rules.error:
        return codes.ERROR
    if job.validation.count:
        correct = 0
        for index in range(model.part_count):
            correct += model.parts[index].correct
        if validation_error < rules.validation_error:
            return codes.VALIDATION_ERROR
        if correct >= rules.correct:
            return codes.ACCURACY
    if state.epoch - state.best_epoch >= rules.patience:
        return codes.PATIENCE
    if state.epoch >= rules.epochs:
        return codes.EPOCHS
    return codes.SAMPLES if state.samples >= rules.samples else codes.RUNNING


@kernel
def _close_epoch(job: Job) -> None:
    """Record the errors, remember the best weights and apply the stopping rules."""
    model, state, validation = job.model, job.state, job.validation
    error = judged = state.error / state.row
    if validation.count:
        judged = share_rows(job, codes.SCORE, validation, 0, validation.count, 0.0) / validation.count
    state.row, state.error = 0, 0.0
    limit = EXPLOSION * (1 + abs(state.errors[0])) if state.epoch else inf
    if not (error < limit and judged < inf and _is_finite(model.parameters, model.size)):
        state.stopped = codes.DIVERGED
        return
    state.errors[state.epoch], state.validation_errors[state.epoch] = error, judged
    state.epoch += 1
    if judged < state.best_error:
        state.best_epoch, state.best_error = state.epoch, judged
        copy(model.parameters, state.best, model.size)
    state.stopped = _rule_met(job, error, judged)


@kernel
def _train(job: Job, steps: int) -> None:
    state, training = job.state, job.training
    for _ in range(steps):
        if state.stopped or state.epoch >= job.pause_epoch:
            return
        if job.shuffle and state.row == 0:
            _shuffle(training.order, training.count, state.key + state.samples)
        _step(job)
        if state.row == training.count or state.samples == job.rules.samples:
            _close_epoch(job)


def run(job: Job, command: int, number: int) -> float:
    """`number` is how many steps to train, or which thread assists. Other commands use the task's rows."""
    mode, task, error = float_mode(), job.model.task, 0.0
    set_float_mode(mode | FLUSH_DENORMALS)
    if command == codes.TRAIN:
        _train(job, number)
    elif command == codes.ASSIST:
        assist(job, number)
    elif command == codes.CLOSE_EPOCH:
        _close_epoch(job)
    elif command == codes.DIFFERENTIATE:
        differentiate(job.model)
    else:
        error = share_rows(job, command, task.samples, task.start, task.stop, task.factor)
    set_float_mode(mode)
    return error

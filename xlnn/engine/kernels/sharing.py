"""A task is cut into parts, and any free thread claims the next part.

The cut depends on the network and the batch, never on the number of threads, so neither does the result.
"""

from xlnn.engine.job import CLAIMS, FINISHED, OPEN, SPACING, SQUARE, TURN, UPDATE, Job, Samples
from xlnn.engine.kernels.language import inline, kernel
from xlnn.engine.kernels.optimizers import square_gradient, update
from xlnn.engine.kernels.passes import run_rows
from xlnn.engine.kernels.system import claim, give_way, increment, observe, relax
from xlnn.engine.record import Counters

LINE = 16  # numbers in a cache line, which two threads should not share
SPINS = 200


@inline
def _wait_for(signals: Counters, at: int, wanted: int) -> bool:
    """Watch a signal for a few microseconds, and then offer this core to other work."""
    for _ in range(SPINS):
        if observe(signals, at) >= wanted:
            return True
        relax()
    give_way()
    return False


@inline
def _cut(count: int, parts: int, index: int) -> int:
    return count * index // parts if parts > 1 else count * index


@inline
def _do_part(job: Job, index: int) -> None:
    model, task = job.model, job.model.task
    part, parts = model.parts[index], model.part_count
    if task.command == UPDATE or task.command == SQUARE:
        lines = (model.size + LINE - 1) // LINE
        start, stop = LINE * _cut(lines, parts, index), min(LINE * _cut(lines, parts, index + 1), model.size)
        if task.command == UPDATE:
            update(model, job.optimizer, start, stop)
        else:
            part.squares = square_gradient(model, start, stop)
    else:
        rows = task.stop - task.start
        run_rows(
            model, part, task.start + _cut(rows, parts, index), task.start + _cut(rows, parts, index + 1)
        )


@kernel
def _do_free_parts(job: Job, thread: int, turn: int) -> None:
    """Each thread starts with its own parts, which are still in its cache."""
    signals, parts = job.model.signals, job.model.part_count
    for count in range(parts):
        index = (_cut(parts, job.model.threads, thread) + count) % parts
        if claim(signals, CLAIMS + index * SPACING, turn):
            _do_part(job, index)
            increment(signals, FINISHED)


@inline
def share(job: Job, command: int) -> None:
    """Return once every part has done the command."""
    model, signals = job.model, job.model.signals
    model.task.command = command
    if model.threads == 1:
        for index in range(model.part_count):
            _do_part(job, index)
        return
    increment(signals, TURN)
    _do_free_parts(job, 0, signals[TURN])
    while not _wait_for(signals, FINISHED, signals[TURN] * model.part_count):
        pass


@inline
def share_rows(job: Job, command: int, samples: Samples, start: int, stop: int, factor: float) -> float:
    """Returns the rows' summed error."""
    model, task = job.model, job.model.task
    task.samples, task.start, task.stop, task.factor = samples, start, stop, factor
    share(job, command)
    error = 0.0
    for index in range(model.part_count):
        error += model.parts[index].error
    return error


@kernel
def assist(job: Job, thread: int) -> None:
    """What the other threads run for as long as the job is open."""
    signals, seen = job.model.signals, 0
    while observe(signals, OPEN):
        if _wait_for(signals, TURN, seen + 1):
            seen = observe(signals, TURN)
            _do_free_parts(job, thread, seen)

"""Rows forward through the stages, the loss, and its gradient back."""

from xlnn.engine import stages
from xlnn.engine.job import LEARN, PREDICT, SCORE, SOFTMAX_ENTROPY, SQUARED, Model, Part
from xlnn.engine.kernels import activations, border, conv, dense, dropout, input_scale, losses, lstm, pooling
from xlnn.engine.kernels.language import Vector, inline, kernel, view_as
from xlnn.engine.kernels.system import prefetch
from xlnn.engine.kernels.vectors import clear, copy, number, padded, splat, total
from xlnn.engine.stages import Stage

as_dense, as_conv, as_lstm = view_as(stages.Dense), view_as(stages.Conv), view_as(stages.Lstm)
as_activation, as_dropout = view_as(stages.Activation), view_as(stages.Dropout)
as_pool, as_border, as_scale = view_as(stages.Windowed), view_as(stages.Border), view_as(stages.InputScale)

LOOK_AHEAD = 16  # rows


@kernel
def _forward(part: Part, rows: int, learning: bool) -> None:
    for index in range(part.stage_count):
        stage = part.stages[index]
        if stage.kind == stages.DENSE or stage.kind == stages.CONV:
            dense.forward(as_dense(stage), rows)
        elif stage.kind == stages.ACTIVATION:
            activations.forward(as_activation(stage), rows)
        elif stage.kind == stages.MAX_POOL:
            pooling.max_forward(as_pool(stage), rows)
        elif stage.kind == stages.AVERAGE_POOL:
            pooling.average_forward(as_pool(stage), rows)
        elif stage.kind == stages.BORDER:
            border.forward(as_border(stage), rows)
        elif stage.kind == stages.DROPOUT:
            dropout.forward(as_dropout(stage), rows, learning)
        elif stage.kind == stages.LSTM:
            lstm.forward(as_lstm(stage), rows)
        else:
            input_scale.forward(as_scale(stage))


@kernel
def _backward(part: Part, stage_count: int, rows: int, learning: bool, adds: bool) -> None:
    """Find the gradient of every weight in the first `stage_count` stages, or add to it."""
    for index in range(stage_count - 1, -1, -1):
        stage = part.stages[index]
        if stage.kind == stages.DENSE:
            dense.backward(as_dense(stage), rows, stage.d_x, adds)
        elif stage.kind == stages.ACTIVATION:
            activations.backward(as_activation(stage), rows)
        elif stage.kind == stages.CONV:
            conv.backward(as_conv(stage), rows, adds)
        elif stage.kind == stages.LSTM:
            lstm.backward(as_lstm(stage), rows, adds)
        elif stage.kind == stages.INPUT_SCALE:
            input_scale.backward(as_scale(stage))
        elif not stage.passes_back:
            return
        elif stage.kind == stages.MAX_POOL:
            pooling.max_backward(as_pool(stage), rows)
        elif stage.kind == stages.AVERAGE_POOL:
            pooling.average_backward(as_pool(stage), rows)
        elif stage.kind == stages.BORDER:
            border.backward(as_border(stage), rows)
        else:
            dropout.backward(as_dropout(stage), rows, learning)


@inline
def _load_rows(model: Model, part: Part, start: int, rows: int) -> None:
    samples, inputs, outputs = model.task.samples, model.inputs, model.outputs
    for row in range(rows):
        coming = samples.order[min(start + row + LOOK_AHEAD, samples.count - 1)]
        prefetch(samples.x, coming * inputs)
        prefetch(samples.x, (coming + 1) * inputs - 1)
        prefetch(samples.y, coming * outputs)
        copy(samples.x[samples.order[start + row] * inputs :], part.x[row * part.x_size :], inputs)


@inline
def _store_outputs(model: Model, last: Stage, start: int, rows: int) -> None:
    samples, positions, channels = model.task.samples, last.positions, last.channels
    for row in range(rows):
        for position in range(positions):
            out = last.out[row * model.output_size + position * model.output_pitch :]
            copy(out, samples.y[samples.order[start + row] * model.outputs + position * channels :], channels)


@inline
def _compare(model: Model, part: Part, last: Stage, start: int, rows: int) -> Vector:
    """Add up the rows' errors, and leave their gradient in the last stage."""
    task, samples, channels = model.task, model.task.samples, last.channels
    errors = splat(0.0)
    for row in range(rows):
        sample = samples.order[start + row]
        weight = samples.weights[sample] if samples.weighted else 1.0
        factor = weight * task.factor
        for position in range(last.positions):
            line = row * last.positions + position
            at = line * padded(channels)
            out, y = last.out[at:], samples.y[sample * model.outputs + position * channels :]
            if model.loss == SQUARED:
                error = losses.squared(out, y, channels, model.huber, factor, last.d_out[at:])
            elif model.loss == SOFTMAX_ENTROPY:
                error = losses.softmax_entropy(as_activation(last), line, y, factor)
            else:
                error = losses.sigmoid_entropy(last.x[at:], out, y, channels, factor, last.d_x[at:])
            errors += weight * error
            if samples.counts_correct:
                part.correct += losses.is_correct(out, y, channels, samples.threshold)
    return errors


@kernel
def run_rows(model: Model, part: Part, start: int, stop: int) -> None:
    """Do the task for these rows, as many at a time as the part holds."""
    command, last = model.task.command, part.stages[part.stage_count - 1]
    part.error, part.correct, adds = 0.0, 0, model.in_place
    if start == stop and command != PREDICT and command != SCORE:
        clear(part.gradient, model.size)
    while start < stop:
        rows = min(part.capacity, stop - start)
        _load_rows(model, part, start, rows)
        _forward(part, rows, command == LEARN)
        if command == PREDICT:
            _store_outputs(model, last, start, rows)
        else:
            errors = _compare(model, part, last, start, rows)
            if command != SCORE:
                _backward(part, part.stage_count - (model.loss != SQUARED), rows, command == LEARN, adds)
            part.error += number(total(errors))
        start, adds = start + rows, True


@kernel
def differentiate(model: Model) -> None:
    """For each of the task's rows and each output, write that output's gradient as a row of the Jacobian."""
    task, part = model.task, model.parts[0]
    last, line = part.stages[part.stage_count - 1], task.jacobian
    for row in range(task.start, task.stop):
        _load_rows(model, part, row, 1)
        for position in range(last.positions):
            for channel in range(last.channels):
                _forward(part, 1, False)
                clear(last.d_out, model.output_size)
                last.d_out[position * model.output_pitch + channel] = 1
                _backward(part, part.stage_count, 1, False, False)
                copy(model.gradients, line, model.size)
                line = line[model.size :]

"""Prepare columns to suit a network that the user has laid out."""

from dataclasses import replace
from math import inf, prod

from xlnn.data.preparation import Preparation, Prepared, prepare, prepare_columns, with_periods
from xlnn.data.reading import Reading, Values
from xlnn.errors import DataError, SettingError
from xlnn.modeling.lessons import Rows
from xlnn.network.layer import shape_text

REACH = {  # what an output activation can give, and the scaling that keeps a target within it
    **dict.fromkeys(("sigmoid", "softmax"), (0.0, 1.0, "[0,1]")),
    **dict.fromkeys(("tanh", "bipolar"), (-1.0, 1.0, "[-1,1]")),
    **dict.fromkeys(("relu", "leaky", "silu", "softplus", "exp"), (0.0, inf, "[0,1]")),
}


def prepare_for(
    rows: Rows, scaling: str, shape: tuple[int, ...] | None, channels: int | None, activation: str | None
) -> Preparation:
    """`shape` is the network's input, if that is fixed. The columns of a channel share a scale."""
    targets = tuple(_target(*pair, scaling, activation) for pair in zip(rows.targets, rows.y.T, strict=True))
    inputs = prepare_columns(rows.inputs, rows.x, scaling)
    if shape is None:
        return Preparation(tuple(map(with_periods, inputs, rows.x.T)), targets)
    if sum(column.width for column in inputs) != prod(shape):
        inputs = tuple(replace(column, flag_blanks=False) for column in inputs)
    if (width := sum(column.width for column in inputs)) != prod(shape):
        wide = [column for column in inputs if column.width > 1][:1]
        cause = "".join(f' "{each.reading.name}" makes {each.width}, one for each category.' for each in wide)
        raise DataError(
            f"The network takes {prod(shape):,} inputs (shape {shape_text(shape)}), but the table's input "
            f"columns make {width:,}.{cause} Change the shape, or which columns are inputs."
        )
    if channels and not any(column.is_category for column in inputs):
        scales = [
            prepare(rows.inputs[at], rows.x[:, at::channels].ravel(), scaling) for at in range(channels)
        ]
        inputs = tuple(
            replace(scales[at % channels], reading=reading, flag_blanks=False)
            for at, reading in enumerate(rows.inputs)
        )
    return Preparation(inputs, targets)


def _target(reading: Reading, values: Values, scaling: str, activation: str | None) -> Prepared:
    target = prepare(reading, values, scaling)
    if target.is_category or activation not in REACH:
        return target
    lowest, highest, suited = REACH[activation]
    if scaling == "none" and (target.low < lowest or target.high > highest):
        raise SettingError(
            f'"{reading.name}" runs from {target.low:g} to {target.high:g}, which a {activation} output '
            "cannot give unscaled. Choose a scaling, or a linear output."
        )
    return target if scaling in ("none", "[0,1]") else prepare(reading, values, suited)

"""A network described as data, so that one compiled engine serves every architecture.

A layer becomes one or more stages. A stage's output holds, for each row and each position (pixel or step),
its channels padded to whole vectors. Padding in an output may hold anything; padding in a gradient is zero.
"""

from xlnn.engine.layout import Floats
from xlnn.engine.record import Offsets, Record

DENSE, ACTIVATION, CONV, MAX_POOL, AVERAGE_POOL, BORDER, DROPOUT, LSTM, INPUT_SCALE = range(9)
PANEL = 4096  # numbers in the block of a matrix product that stays in the nearest cache
GATE_BLOCKS = 5  # in a row of an LSTM's gates: the four gates, and the tanh of the cell


class Weights(Record):
    """A (places x channels, width) matrix, with room to multiply by it and by its transpose."""

    values: Floats
    gradient: Floats
    places: int  # positions in the window that the matrix reads
    channels: int
    units: int
    width: int  # padded units
    flipped: Floats  # the transpose, with padded channels
    panel: Floats
    zeros: Floats
    counting: Offsets  # 0, 1, 2...


class Stage(Record):
    kind: int
    passes_back: bool  # whether an earlier stage needs d_x
    x: Floats
    d_x: Floats
    x_size: int  # numbers in one row of x
    out: Floats
    d_out: Floats
    positions: int  # in one row of out
    channels: int  # at one position of out


class Windowed(Stage):
    """Output position p reads x[origins[p] + window[k]] for each k."""

    origins: Offsets
    window: Offsets
    window_size: int


class Dense(Windowed):
    weights: Weights
    bias: Floats
    d_bias: Floats
    out_rows: Offsets  # where each position starts in out


class Conv(Dense):
    d_patches: Floats  # the gradient of each window, before overlapping windows are added up


class Activation(Stage):
    function: int
    peaks: Floats  # softmax's largest x at each position, which it leaves for the loss
    log_totals: Floats  # and the log of its sum of exp(x - peak)


class Border(Stage):
    sources: Offsets  # where each position starts in x
    targets: Offsets  # and in out
    x_positions: int


class Dropout(Stage):
    rate: float
    key: int  # the mask is a function of this


class Lstm(Stage):
    """Its own buffers are (steps + 1, rows, ...), so that one step of every row is one matrix."""

    steps: int
    x_pitch: int  # numbers from one step of x to the next
    inputs: Weights
    recurrent: Weights  # the rows that follow the inputs' rows
    bias: Floats
    d_bias: Floats
    joined: Floats  # each step's input beside the previous step's output
    joined_rows: Offsets
    joined_columns: Offsets
    gates: Floats
    gate_rows: Offsets
    cells: Floats
    d_cell: Floats
    d_hidden: Floats


class InputScale(Stage):
    """Sets the next dense stage's weights to scale[:, None] * raw."""

    scaled: Weights
    raw: Floats
    d_raw: Floats
    scale: Floats
    d_scale: Floats

"""Matrix products. Every path adds an entry's terms in the same order, so a row's answer never depends on
the rows beside it."""

from xlnn.engine.kernels.language import inline, kernel
from xlnn.engine.kernels.tiles import (
    REGISTER,
    TALL,
    TALLEST,
    WIDE,
    WIDEST,
    Matrix,
    Rows,
    dot_block,
    tile,
    transpose_block,
)
from xlnn.engine.kernels.vectors import first, fma, load, padded, splat, store, where
from xlnn.engine.layout import LANES, Floats
from xlnn.engine.record import Offsets
from xlnn.engine.stages import PANEL, Weights

DEPTH = 128  # terms added up before the sum goes back to memory
SMALL = 512  # multiplications for which plain loops beat tiles
FEW = 6  # rows that do not repay a transposed copy of the weights
MANY = 24  # rows that repay a compact copy of a block of b

_widest_tile, _wide_tile = tile(WIDEST, 1), tile(WIDE, TALL)
_register_tile, _narrow_tile = tile(REGISTER, TALLEST), tile(LANES, TALLEST)


@inline
def transposed(a: Matrix) -> Matrix:
    return Matrix(a.data, a.columns, a.rows, a.width, a.height)


@inline
def _from(rows: Rows, row: int, column: int) -> Rows:
    return Rows(rows.data[row * rows.pitch + column :], rows.pitch)


@inline
def _multiply_strip(a: Matrix, b: Rows, width: int, start: Rows, out: Rows) -> None:
    """For `a` no taller than a tile."""
    column = 0
    while column < width:
        b_part, start_part, out_part = _from(b, 0, column), _from(start, 0, column), _from(out, 0, column)
        if a.height == 1 and width - column >= WIDEST:
            _widest_tile(a, b_part, start_part, out_part)
            column += WIDEST
        elif width - column >= WIDE:
            _wide_tile(a, b_part, start_part, out_part)
            column += WIDE
        elif REGISTER > LANES and width - column >= REGISTER:
            _register_tile(a, b_part, start_part, out_part)
            column += REGISTER
        else:
            _narrow_tile(a, b_part, start_part, out_part)
            column += LANES


@kernel
def _multiply_block(a: Matrix, b: Rows, width: int, start: Rows, out: Rows) -> None:
    """For `b` that fits in the nearest cache."""
    tallest = TALL if width >= WIDE else TALLEST
    row = 0
    while row < a.height:
        left = a.height - row
        height = left if left <= tallest else min(tallest, (left + 1) >> 1)  # never leave a sliver
        strip = Matrix(a.data, a.rows[row:], a.columns, height, a.width)
        _multiply_strip(strip, b, width, _from(start, row, 0), _from(out, row, 0))
        row += height


@kernel
def _multiply_large(a: Matrix, b: Rows, width: int, start: Rows, out: Rows, panel: Floats) -> None:
    for k in range(0, a.width, DEPTH):
        depth = min(DEPTH, a.width - k)
        a_part = Matrix(a.data, a.rows, a.columns[k:], a.height, depth)
        span = width if a.height <= TALL or depth * width <= PANEL else PANEL // depth & -WIDE
        column = 0
        while column < width:
            b_part, columns = _from(b, k, column), min(span, width - column)
            if a.height >= MANY and span < width:
                for i in range(depth):
                    for j in range(0, columns, LANES):
                        store(panel, i * columns + j, load(b_part.data, i * b.pitch + j))
                b_part = Rows(panel, columns)
            before = _from(out if k else start, 0, column)
            _multiply_block(a_part, b_part, columns, before, _from(out, 0, column))
            column += span


@inline
def matmul(a: Matrix, b: Rows, width: int, start: Rows, out: Rows, panel: Floats) -> None:
    """out = start + a @ b, where b has `width` columns. `start` may be `out`."""
    if a.height * a.width * width > SMALL:
        _multiply_large(a, b, width, start, out, panel)
        return
    for j in range(0, width, LANES):
        for i in range(a.height):
            row, total = a.data[a.rows[i] :], splat(0.0)
            for k in range(a.width):
                total = fma(row[a.columns[k]], load(b.data, k * b.pitch + j), total)
            store(out.data, i * out.pitch + j, load(start.data, i * start.pitch + j) + total)


@inline
def apply_weights(weights: Weights, x: Matrix, bias: Floats, out: Rows) -> None:
    """out = x @ weights + bias."""
    matmul(x, Rows(weights.values, weights.width), weights.width, Rows(bias, 0), out, weights.panel)


@inline
def add_gradients(weights: Weights, x: Matrix, d_out: Rows, d_bias: Floats) -> None:
    """For out = x @ weights + bias."""
    width = weights.width
    gradient = Rows(weights.gradient, width)
    matmul(transposed(x), d_out, width, gradient, gradient, weights.panel)
    for j in range(0, width, LANES):
        total = splat(0.0)
        for i in range(x.height):
            total += load(d_out.data, i * d_out.pitch + j)
        store(d_bias, j, load(d_bias, j) + total)


@kernel
def _flip(weights: Weights) -> None:
    channels, width = weights.channels, weights.width
    values, flipped = Rows(weights.values, width), Rows(weights.flipped, weights.places * padded(channels))
    for place in range(weights.places):
        for channel in range(0, channels, LANES):
            row, column = place * channels + channel, place * padded(channels) + channel
            for unit in range(0, width, LANES):
                transpose_block(_from(values, row, unit), channels - channel, _from(flipped, unit, column))


@inline
def prepare_pass_back(weights: Weights, count: int) -> None:
    """Call this once for any number of `pass_back` calls with these weights and this count."""
    if count > FEW:
        _flip(weights)


@inline
def pass_back(weights: Weights, d_out: Floats, rows: Offsets, count: int, d_x: Rows) -> None:
    """d_x = d_out @ weights.T, with padded channels. `rows` says where each row of d_out starts."""
    channels, width = weights.channels, weights.width
    if count > FEW:
        fan_in = weights.places * padded(channels)
        gradient = Matrix(d_out, rows, weights.counting, count, weights.units)
        _multiply_large(
            gradient, Rows(weights.flipped, fan_in), fan_in, Rows(weights.zeros, 0), d_x, weights.panel
        )
        return
    for place in range(weights.places):
        for channel in range(0, channels, LANES):
            block = Rows(weights.values[(place * channels + channel) * width :], width)
            for i in range(count):
                dots = dot_block(block, channels - channel, d_out[rows[i] :], width)
                at = i * d_x.pitch + place * padded(channels) + channel
                store(d_x.data, at, where(first(channels - channel), dots, 0.0))

"""The calculator against `predict`: its stored results, and its formulas as two other programs compute them."""

import numpy as np
import pytest

from tests.libreoffice import convert, needs_libreoffice
from tests.publish import cases, spreadsheets
from tests.publish.cases import category, number, shaped_model, table_model
from xlnn.books.file import FileBook
from xlnn.commands.publish import publish
from xlnn.data.preparation import Prepared
from xlnn.data.reading import Reading
from xlnn.modeling.model import Member
from xlnn.network.notation import ACTIVATIONS

BOUNDED = "dense 5 tanh"  # before a layer whose 32-bit sums would otherwise lose the digits compared


def several_targets(rng):
    inputs = cases.mixed_inputs(rng)
    width = sum(column.width for column in inputs)
    day = Prepared(Reading("due", "date"), 45000.0, 30.0)
    targets = [number("y", rng), day, category("c", (1.0, "two", "T*")), category("d", (False, True))]
    heads = [("dense 2", 0), ("dense 3 softmax", 2), ("dense 2 softmax", 5)]
    members = [Member(cases.network(width, f"{BOUNDED}, {head}", rng), 1.0, first) for head, first in heads]
    return cases.model_of(inputs, targets, members)


def every_activation(rng):
    designs = [f"{BOUNDED}, dense 3 {name}, dropout 0.5, dense 2 {name}" for name in ACTIVATIONS]
    return table_model(
        rng, designs, [number("y", rng), number("z", rng)], [number("a", rng), number("b", rng)]
    )


def every_activation_by_window(rng):
    inputs = [number(f"p{at}", rng) for at in range(4)]
    designs = [f"conv 2 2 tanh, conv 2 2 {name}, dense 1 {name}" for name in ACTIVATIONS]
    members = [Member(cases.network((4, 1), design, rng), 0.1) for design in designs]
    return cases.model_of(inputs, [number("y", rng)], members)


MODELS = {
    "regression": lambda rng: table_model(
        rng, ["dense 7 silu, dense 5 silu, dense 1"] * 2 + ["dense 1"], [number("price", rng, scale=1000)]
    ),
    "classes": lambda rng: table_model(
        rng, ["dense 6 relu, dense 5 softmax"] * 2, [category("c", cases.LABELS[:5])]
    ),
    "cutoff": lambda rng: table_model(
        rng, ["dense 4 sigmoid, dense 2 softmax"], [category("c", ("no", "yes"))], cutoff=0.45, positive="no"
    ),
    "several targets": several_targets,
    "activations": every_activation,
    "activations by window": every_activation_by_window,
    "one of everything": lambda rng: table_model(
        rng, ["dense 1 leaky, dense 1 softplus, dense 1"], [number("y", rng)], [number("x", rng)]
    ),
    "deep": lambda rng: shaped_model(rng, (3,), "dense 4 softplus, " * 9 + "dense 2"),
    "overflow": lambda rng: shaped_model(rng, (2,), "dense 4 exp"),
    "image": lambda rng: shaped_model(
        rng, (5, 7, 2), "conv 3 2x3 relu, maxpool 2, conv 2 2x1 silu, dense 3 softmax", [category("c", "xyz")]
    ),
    "padded image": lambda rng: shaped_model(
        rng, (5, 6, 1), "conv 2 4x3 tanh stride 2x1 same, avgpool 1x3, dense 2"
    ),
    "signal": lambda rng: shaped_model(
        rng, (9, 2), "conv 3 4 bipolar stride 2 same, maxpool 2, avgpool 2, dense 1"
    ),
    "lstm": lambda rng: shaped_model(rng, (4, 2), "lstm 3 sequence, lstm 2, dense 1"),
    "lstm by step": lambda rng: shaped_model(rng, (3, 1), "lstm 2 sequence, dense 3 relu, dense 2 softmax"),
}
# The longest array formula in a file, and through Excel's own interface.
CASES = [(name, 8192) for name in MODELS] + [("regression", 255), ("activations", 255), ("deep", 255)]


def published(folder, name, longest_array):
    rng = np.random.default_rng([*name.encode(), longest_array])
    model = MODELS[name](rng)
    every_kind = name in ("regression", "classes") and longest_array > 255
    rows = cases.usual_rows(model, rng, 4) + cases.awkward_rows(model, rng, 6 if every_kind else 1)
    table, book = cases.table_of(model, rows), FileBook(None)
    book.longest_array = longest_array
    publish(cases.book_of(model), book, None, table)
    return model, rows, book.save(folder / f"{name} {longest_array}.xlsx")


@pytest.mark.parametrize(("name", "longest_array"), CASES)
def test_stored_and_recomputed_results_agree_with_predict(tmp_path, name, longest_array):
    model, rows, path = published(tmp_path, name, longest_array)
    stored, computed = spreadsheets.stored(path), spreadsheets.computed(spreadsheets.without_results(path))
    spreadsheets.assert_answers(stored, model, cases.table_of(model, rows))
    spreadsheets.assert_answers(computed, model, cases.table_of(model, rows))
    if name != "overflow":  # whose working holds errors
        spreadsheets.assert_same_cells(stored, computed)


def typed_in(path, rows):
    """The rows as they are, not in the plain form that publishing gives them."""
    return spreadsheets.without_results(path, lambda book: spreadsheets.type_rows(book.worksheets[0], rows))


def test_typed_cells_are_read_as_predict_reads_them(tmp_path):
    model, rows, path = published(tmp_path, "classes", 8192)
    spreadsheets.assert_answers(
        spreadsheets.computed(typed_in(path, rows)), model, cases.table_of(model, rows)
    )


@needs_libreoffice
def test_libreoffice_agrees_with_predict(tmp_path):
    made = [published(tmp_path, *case) for case in CASES]
    bare = [
        typed_in(path, rows) if "classes" in path.name else spreadsheets.without_results(path)
        for _, rows, path in made
    ]
    for (model, rows, _), path in zip(made, convert(bare, tmp_path / "again"), strict=True):
        spreadsheets.assert_answers(spreadsheets.stored(path), model, cases.table_of(model, rows))

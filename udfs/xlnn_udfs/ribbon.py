"""The buttons. Each finds out what the user means, then calls the command that a terminal would."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from xlnn.books.file import FileBook
from xlnn.books.live import LiveBook
from xlnn.commands import forecast as forecasting
from xlnn.commands import train as training
from xlnn.commands.import_toolbox import import_toolbox
from xlnn.commands.models import (
    delete_model,
    find_name,
    load_model,
    model_names,
    named,
    owned_names,
    save_model,
    spelling,
)
from xlnn.commands.outcome import Outcome, deliver
from xlnn.commands.publish import drawing, publish, trace
from xlnn.commands.setup import load_setup, new_setup
from xlnn.commands.tables import find_table
from xlnn.errors import XlnnError
from xlnn.settings import PRESETS, Settings
from xlnn.sheets.model_format import REPORT_ROLES
from xlnn.sheets.model_reader import is_model, read_model
from xlnn_udfs import background
from xlnn_udfs.beside import predict_beside
from xlnn_udfs.jobs import Ticket
from xlnn_udfs.session import Selection, Session


def new(session: Session, preset: str | None = None) -> None:
    new_setup(session.book, session.book.with_room(_data(session).reference), preset)


def train(session: Session, resume: bool = False) -> None:
    background.refuse_if_busy(session)
    if not owned_names(session.book, "setup"):
        raise XlnnError(
            "Select a cell in your data and press New network first. It writes the setup to train."
        )
    settings = load_setup(session.book, _choose(session, "setup"))
    job = training.prepare(session.book, session.book, replace(settings, resume=resume or settings.resume))
    _begin(session, f'training "{job.settings.name}"', job)


def forecast(session: Session) -> None:
    background.refuse_if_busy(session)
    selection = _data(session)
    settings = Settings(range=session.book.with_room(selection.reference))
    table = find_table(session.book, settings)
    active = selection.cell.left - table.area.left
    suggestion = table.headers[active if 0 < active < len(table.headers) else -1]
    target = session.ask("Which column do you want to forecast? Give its header or its letter.", suggestion)
    horizon = session.ask("How many steps ahead?", "auto")
    settings = settings.updated({"target": target, "horizon": horizon})
    job = forecasting.prepare(session.book, session.book, settings, with_setup=True, copied=True)
    _begin(session, f'forecasting "{target}"', job)


def predict(session: Session) -> None:
    selection = _data(session)
    model = load_model(session.book, _choose(session))
    if model.series:
        job = forecasting.prepare(session.book, session.book, Settings(range=selection.reference), model)
        _begin(session, f'forecasting with "{model.name}"', job)
    else:
        predict_beside(session, selection, model)


def save(session: Session) -> None:
    selection = session.selection()
    area = selection.formula if selection.formula.rows > 1 else selection.cells
    grid = session.book.read(area.address(selection.sheet))
    if not is_model(grid):
        raise XlnnError("Select a cell of a model that NN_TRAIN or NN_BUILD has spilled, then press Save.")
    model = read_model(grid)
    name = session.ask("Save the model under which name?", model.name)
    taken = spelling(model_names(session.book), name)
    if not taken or session.confirm(f'Replace the saved model "{taken}"?'):
        save_model(session.book, named(model, name))


def delete(session: Session) -> None:
    name = _choose(session)
    question = f'Delete the model "{name}" and its report? Formulas that use it will stop working.'
    if session.confirm(f"{question} This cannot be undone."):
        delete_model(session.book, name)


def calculator(session: Session, as_lambda: bool = False) -> None:
    publish(session.book, session.book, _choose(session), None, as_lambda=as_lambda)


def calculator_of_rows(session: Session) -> None:
    settings, name = Settings(range=_data(session).reference), _choose(session)
    table = find_table(session.book, settings, readings=load_model(session.book, name).readings)
    publish(session.book, session.book, name, table)


def share(session: Session) -> None:
    name, copy = _choose(session), FileBook(None)
    publish(session.book, copy, name, None)
    path = session.ask_new_file(f"{name} calculator.xlsx")
    path = path if path.suffix.lower() == ".xlsx" else path.with_name(path.name.rstrip(".") + ".xlsx")
    if path.exists():
        raise XlnnError(f"{path.name} exists already, and a share copy replaces nothing. Choose a new name.")
    session.open(copy.save(path))


def show_trace(session: Session) -> None:
    trace(session.book, session.book, _choose(session), None)


def show_drawing(session: Session) -> None:
    drawing(session.book, session.book, _choose(session), None)


def import_file(session: Session) -> None:
    import_toolbox(session.book, session.ask_toolbox_file(), Settings())


BUTTONS: dict[str, Callable[[Session], None]] = {
    "new": new,
    **{f"new_{preset}": partial(new, preset=preset) for preset in PRESETS},
    "train": train,
    "continue": partial(train, resume=True),
    "results": background.results,
    "predict": predict,
    "forecast": forecast,
    "publish": calculator,
    "publish_rows": calculator_of_rows,
    "publish_lambda": partial(calculator, as_lambda=True),
    "publish_share": share,
    "publish_trace": show_trace,
    "publish_drawing": show_drawing,
    "save": save,
    "import": import_file,
    "delete": delete,
    "collect": background.collect,  # VBA presses these two itself
    "offer": background.offer,
}


def _data(session: Session) -> Selection:
    """A report is showing after training, and is not the data that the user means."""
    selection = session.selection()
    if _key(session.book, selection.sheet).partition(".")[0] in ("setup", "model", *REPORT_ROLES):
        raise XlnnError(
            f'"{selection.sheet}" is one of xlnn\'s own sheets. Select a cell in your data first.'
        )
    return selection


def _key(book: LiveBook, sheet: str) -> str:
    """Such as "report.price"; or "" for a sheet of the user's."""
    return next((key for key, title in book.own_sheets().items() if title == sheet), "")


def _choose(session: Session, role: str = "model") -> str:
    """The only model, or the one whose sheet is showing, or else the user's choice."""
    book = session.book
    names = owned_names(book, role)
    if len(names) < 2:
        return find_name(book, None, role)
    showing = _key(book, session.sheet).partition(".")[2]
    if showing in names:
        return showing
    return find_name(book, session.ask(f"Which model? {', '.join(names)}", names[-1]), role)


def _begin(session: Session, title: str, job: training.Job | forecasting.Job) -> None:
    session.book.check_writable()
    ticket = Ticket(title, _deliver, session.macro("XlnnActiveBook"))
    background.begin(session, ticket, training.compute, job)


def _deliver(_: Session, book: LiveBook, outcome: Outcome) -> None:
    deliver(book, outcome)

"""What a terminal calls. Each command imports what it needs, so that --help answers at once."""

import argparse
import io
import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlnn import __version__
from xlnn.errors import XlnnError
from xlnn.modeling.series import FORECASTING
from xlnn.settings import READING, SETTINGS, Setting, Settings
from xlnn.terminal import print_csv, say, watching

if TYPE_CHECKING:
    from xlnn.books.file import FileBook
    from xlnn.modeling.model import Model

Options = argparse.Namespace
_PLACEHOLDERS = {"columns": "COL", "integer": "N", "number": "X", "shape": "8x8", "text": "TEXT"}


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = _parser().parse_args(arguments)
    try:
        status = options.run(options) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # as under `xlnn predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (XlnnError, OSError) as error:
        say(f"xlnn: {error}")
        return 2
    except KeyboardInterrupt:
        say("xlnn: stopped.")
        return 130
    return status


def _demo(options: Options) -> None:
    from xlnn_workbook.examples import write_examples

    with watching() as watch:
        paths = write_examples(options.folder, watch)
    print(*paths, sep="\n")


def _train(options: Options) -> None:
    from xlnn.books.file import FileBook, output_book
    from xlnn.books.saving import unused_path
    from xlnn.commands import train
    from xlnn.commands.outcome import deliver
    from xlnn.commands.setup import has_setup, load_setup

    settings = _settings(options)
    source = FileBook(options.file, settings)
    described = bool(settings.target or settings.target_range)
    if not described and has_setup(source, settings.name):
        settings = _settings(options, load_setup(source, settings.name))
    out = options.out or unused_path(options.file.with_name(f"{options.file.stem}-xlnn{source.suffix}"))
    target = output_book(out, source, settings)
    job = train.prepare(source, target, settings, with_setup=described, copied=_is_copy(out, options.file))
    with watching() as watch:
        outcome = train.compute(job, watch)
        titles = deliver(target, outcome)
        saved = target.save(out)
    say(*outcome.notes, *_saved(target, titles, saved))
    if options.json:
        print(
            json.dumps(
                {**outcome.facts, "workbook": str(saved), "sheets": titles}, ensure_ascii=False, indent=2
            )
        )
    else:
        print(*outcome.sentences, sep="\n")


def _predict(options: Options) -> None:
    from xlnn.books.file import FileBook, output_book
    from xlnn.commands.models import load_model
    from xlnn.commands.predict import predict

    settings, out = _settings(options), options.out
    model = load_model(FileBook(options.book), settings.name)
    source = FileBook(options.data, settings)
    if model.series:
        return _run_forecast(source, options.data, out, settings, model)
    target = output_book(out, source, settings) if out else None
    answers = predict(model, source, settings, target)
    say(*source.notes)
    if target:
        say(*_saved(target, ["the predictions"], target.save(out)))
    if answers.bad:
        say(f"Rows with no answer: {len(answers.bad):,}. The first: {answers.bad[min(answers.bad)]}")
    print_csv([answers.headers, *answers.rows()])


def _forecast(options: Options) -> None:
    from xlnn.books.file import FileBook
    from xlnn.commands.setup import has_setup, load_setup

    settings = _settings(options)
    source = FileBook(options.file, settings)
    described = settings.target or settings.target_range
    setup = load_setup(source, settings.name) if not described and has_setup(source, settings.name) else None
    if setup and setup.horizon:
        return _run_forecast(source, options.file, options.out, _settings(options, setup))
    _run_forecast(source, options.file, options.out, settings, with_setup=True)


def _run_forecast(
    source: "FileBook",
    file: Path,
    out: Path | None,
    settings: Settings,
    model: "Model | None" = None,
    with_setup: bool = False,
) -> None:
    from xlnn.books.file import FileBook, output_book
    from xlnn.commands import forecast
    from xlnn.commands.outcome import deliver

    target = output_book(out, source, settings) if out else FileBook(None)
    copied = out is None or _is_copy(out, file)
    job = forecast.prepare(source, target, settings, model, with_setup=with_setup, copied=copied)
    with watching() as watch:
        outcome = forecast.compute(job, watch)
    say(*outcome.notes, *outcome.sentences)
    if out:
        say(*_saved(target, deliver(target, outcome), target.save(out)))
    print_csv(outcome.forecast.rows())


def _publish(options: Options) -> None:
    from xlnn.books.file import FileBook, output_book
    from xlnn.commands import publish
    from xlnn.commands.models import load_model
    from xlnn.commands.tables import find_table

    settings = _settings(options)
    source = FileBook(options.book)
    in_place = options.out.exists() and options.out.samefile(options.book)
    target = source if in_place else output_book(options.out, None, settings)
    target.check_writable(options.out)
    table = None
    if options.data:
        readings = load_model(source, settings.name).readings
        table = find_table(FileBook(options.data, settings), settings, readings=readings)
    if options.trace:
        titles = publish.trace(source, target, settings.name, table)
    elif options.drawing:
        titles = publish.drawing(source, target, settings.name, table)
    else:
        titles = publish.publish(source, target, settings.name, table, as_lambda=options.as_lambda)
    say(*_saved(target, titles, target.save(options.out)))


def _info(options: Options) -> None:
    from xlnn.books.file import FileBook
    from xlnn.commands.info import describe

    print(*describe(FileBook(options.book), _settings(options).name), sep="\n")


def _import(options: Options) -> None:
    from xlnn.books.file import output_book
    from xlnn.commands.import_toolbox import import_toolbox

    settings = _settings(options)
    target = output_book(options.out, None, settings)
    model = import_toolbox(target, options.file, settings)
    say(*_saved(target, [f'the model "{model.name}"'], target.save(options.out)))


def _addin(options: Options) -> int:
    from xlnn_workbook import builder, installer

    well = True
    if options.action == "doctor":
        lines, well = installer.doctor()
    elif options.action == "build":
        lines = builder.build(options.out)
    else:
        lines = installer.install() if options.action == "install" else installer.uninstall()
    print(*lines, sep="\n")
    return 0 if well else 1


def _settings(options: Options, base: Settings | None = None) -> Settings:
    given = {item.key: getattr(options, item.field) for item in SETTINGS if hasattr(options, item.field)}
    return (base or Settings()).updated(given)


def _is_copy(out: Path, file: Path) -> bool:
    """Whether the workbook that is written holds the data."""
    return not out.exists() or out.samefile(file)


def _saved(book: "FileBook", what: Sequence[str], path: Path) -> list[str]:
    return [*book.notes, f"Saved {', '.join(what)} in {path}"]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="xlnn", description="Neural networks for people who live in Excel.")
    parser.add_argument("--version", action="version", version=f"xlnn {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(
        name: str, run: Callable[[Options], int | None], help: str, *takes: str
    ) -> argparse.ArgumentParser:
        """`takes` names settings, or whole groups of them."""
        added = commands.add_parser(name, help=help, description=help.capitalize() + ".", allow_abbrev=False)
        added.set_defaults(run=run)
        chosen = [item for item in SETTINGS if item.group in takes or item.key in takes]
        groups = {
            title: added.add_argument_group(title) for title in dict.fromkeys(item.group for item in chosen)
        }
        for item in chosen:
            groups[item.group].add_argument(f"--{item.key}", **_option(item))
        return added

    file_help = "an .xlsx, .xlsm, .xls, .xlsb, .ods, .csv or .tsv file"
    out_help = "the workbook to add sheets to; it is created if it does not exist"

    demo = command("demo", _demo, "write the example workbooks, trained")
    demo.add_argument("folder", nargs="?", type=Path, default=Path("xlnn-demo"), metavar="DIR")

    train = command(
        "train",
        _train,
        "train a model from a table, or from a workbook's setup sheet",
        *(s.group for s in SETTINGS),
    )
    train.usage = "xlnn train FILE [--target COL] [--out BOOK] [settings]"
    train.add_argument("file", type=Path, metavar="FILE", help=file_help)
    train.add_argument(
        "--out", type=Path, metavar="BOOK", help=f"{out_help}. Default: a new file beside FILE"
    )
    train.add_argument("--json", action="store_true", help="print the scores as JSON")

    predict = command(
        "predict",
        _predict,
        "print a saved model's answers as CSV",
        READING,
        "name",
        "time",
        "horizon",
        "start",
    )
    predict.add_argument("book", type=Path, metavar="BOOK", help="the workbook that holds the model")
    predict.add_argument("--data", type=Path, metavar="FILE", required=True, help=file_help)
    predict.add_argument("--out", type=Path, metavar="BOOK", help=out_help)

    forecast = command("forecast", _forecast, "continue a series, and print it as CSV", *FORECASTING)
    forecast.usage = "xlnn forecast FILE --target COL --horizon N [--time COL] [--out BOOK] [settings]"
    forecast.add_argument("file", type=Path, metavar="FILE", help=file_help)
    forecast.add_argument("--out", type=Path, metavar="BOOK", help=out_help)

    publish = command("publish", _publish, "write a model as plain formulas", READING, "name")
    publish.add_argument("book", type=Path, metavar="BOOK", help="the workbook that holds the model")
    publish.add_argument("--out", type=Path, metavar="BOOK2", required=True, help=out_help)
    publish.add_argument("--data", type=Path, metavar="FILE", help="rows to fill in")
    form = publish.add_mutually_exclusive_group()
    form.add_argument(
        "--lambda", dest="as_lambda", action="store_true", help="also define a function for Excel 365"
    )
    form.add_argument(
        "--trace", action="store_true", help="show one training step of a small dense network instead"
    )
    form.add_argument("--drawing", action="store_true", help="write a grid to draw an image in instead")

    info = command("info", _info, "describe the models in a workbook", "name")
    info.add_argument("book", type=Path, metavar="BOOK")

    old = command("import", _import, "convert a network saved by the VBA toolbox", "name", "encoding")
    old.add_argument("file", type=Path, metavar="OLD", help="an .nn, .rnn or .cnn file")
    old.add_argument("--out", type=Path, metavar="BOOK", required=True, help=out_help)

    addin = command("addin", _addin, "install, remove, check or build the add-in")
    addin.add_argument("action", choices=["install", "uninstall", "doctor", "build"])
    addin.add_argument("--out", type=Path, default=Path("xlnn.xlam"), help="where build writes the add-in")
    return parser


def _option(item: Setting) -> dict[str, Any]:
    """Values stay text here: Settings parses them, as it does for the setup sheet."""
    default = "" if item.default in (None, ()) else f" Default: {item.show(item.default)}."
    option: dict[str, Any] = {"default": argparse.SUPPRESS, "help": (item.help + default).replace("%", "%%")}
    if item.kind == "switch" and item.default is False:
        return option | {"action": "store_true"}
    option["metavar"] = "|".join(item.options) or _PLACEHOLDERS[item.kind]
    return option | {"action": "append"} if item.kind == "columns" else option

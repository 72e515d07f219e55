"""Every setting, declared once.

The command-line option, the setup sheet's row and drop-down, validation, help and storage all read these
fields. None means "let xlnn choose".
"""

import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from xlnn.errors import SettingError

Kind = Literal["text", "columns", "integer", "number", "switch", "choice", "shape"]
Value = str | int | float | bool | tuple[str, ...] | tuple[int, ...] | None

READING, COLUMNS, SPLIT, NETWORK = "Reading", "Columns", "Held-out rows", "Network"
TRAINING, STOPPING, MODEL, FORECAST = "Training", "Stopping", "Model", "Forecast"
MOST = 2**53  # the largest whole number that a cell holds exactly
PRESETS: dict[str, dict[str, object]] = {
    "automatic": {},
    "thorough": {"search": True},
    "small": {"hidden": "dense 16 tanh"},
    "deep": {"hidden": "dense 128 relu, dropout 0.1, dense 64 relu"},
    "image": {"hidden": "conv 16 3x3 relu same, conv 32 3x3 relu same, maxpool 2, dropout 0.25"},
    "sequence": {"hidden": "lstm 32"},
    "textbook": {
        "hidden": "dense 10 sigmoid",
        "output": "sigmoid",
        "loss": "squared",
        "scaling": "[0,1]",
        "optimizer": "sgd",
        "learning_rate": 0.1,
        "batch_size": 1,
        "epochs": 1000,
    },
}
_SWITCHES = {
    "yes": True,
    "true": True,
    "on": True,
    "1": True,
    "no": False,
    "false": False,
    "off": False,
    "0": False,
}


@dataclass(frozen=True)
class Setting:
    group: str
    kind: Kind
    help: str
    choices: tuple[str, ...] = ()
    at_least: float = 0
    at_most: float = MOST
    default: Value = None
    field: str = ""

    @property
    def key(self) -> str:
        """The option's name without its dashes, which is also the setup sheet's key."""
        return self.field.replace("_", "-")

    @property
    def options(self) -> tuple[str, ...]:
        """What a drop-down offers."""
        return ("yes", "no") if self.kind == "switch" else self.choices

    @property
    def expected(self) -> str:
        limits = f"from {self.at_least:,.12g} to {self.at_most:,.12g}"
        limits = f"of at least {self.at_least:g}" if self.at_most == MOST else limits
        return {
            "text": "text",
            "columns": "a header or a column letter",
            "integer": f"a whole number {limits}",
            "number": "a number" if self.at_least == -MOST else f"a number {limits}",
            "switch": "yes or no",
            "choice": f"one of {', '.join(self.choices)}",
            "shape": "up to three sizes, such as 8x8 or 28x28x3",
        }[self.kind]

    def parse(self, given: object, where: str = "") -> Value:
        """Read an option's text, a cell or a Python value. A blank gives the default."""
        text = as_text(given)
        is_name = self.kind in ("text", "columns") and self.field != "hidden"
        if not text or (text.lower() == "auto" and not is_name):
            return self.default
        try:
            return self._convert(given, text)
        except (ValueError, KeyError, OverflowError):
            place = f"{where}: " if where else ""
            raise SettingError(f'{place}{self.key} is "{text}", but it must be {self.expected}.') from None

    def _convert(self, given: object, text: str) -> Value:
        items = given if isinstance(given, list | tuple) else [given]
        match self.kind:
            case "text":
                return text
            case "columns":
                return tuple(filter(None, map(as_text, items)))
            case "switch":
                return _SWITCHES[text.lower()]
            case "choice":
                return {choice.lower(): choice for choice in self.choices}[text.lower()]
            case "shape":
                sizes = tuple(int(size) for size in re.split(r"\s*[xX×*,]\s*", text.strip("(), ")))
                if len(sizes) > 3 or min(sizes) < 1:
                    raise ValueError(text)
                return sizes
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if not self.at_least <= number <= self.at_most or (self.kind == "integer" and number % 1):
            raise ValueError(text)
        return int(number) if self.kind == "integer" else number

    def show(self, value: Value) -> str | float | None:
        """The value as one cell, which `parse` reads back. Lists of columns take a cell each instead."""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, tuple):
            return ("x" if self.kind == "shape" else ", ").join(map(str, value)) or None
        return value


def as_text(given: object) -> str:
    """What the user typed: a cell holding 3 arrives as 3.0."""
    if isinstance(given, list | tuple):
        return ", ".join(filter(None, map(as_text, given)))
    if isinstance(given, float) and math.isfinite(given) and given.is_integer():
        return str(int(given))
    return "" if given is None else str(given).strip()


def setting(default: Value, group: str, kind: Kind, help: str, *choices: str, **limits: float) -> Any:
    declared = Setting(group, kind, help, choices, limits.get("at_least", 0), limits.get("at_most", MOST))
    return field(default=default, metadata={"setting": declared})


@dataclass(frozen=True)
class Settings:
    range: str | None = setting(
        None, READING, "text", "The data: a sheet, an address, an Excel table or a defined name."
    )
    target_range: str | None = setting(
        None, READING, "text", "The targets, if they are apart from the inputs."
    )
    samples: str = setting(
        "rows", READING, "choice", "Whether each sample is a row or a column.", "rows", "columns"
    )
    header: bool | None = setting(None, READING, "switch", "Whether the table has a header row.")
    encoding: str | None = setting(
        None, READING, "text", "A CSV file's encoding, such as utf-8, gbk or cp1252."
    )
    separator: str | None = setting(
        None, READING, "choice", "What parts a CSV file's cells.", "comma", "semicolon", "tab", "pipe"
    )
    decimal: str | None = setting(
        None, READING, "choice", "The decimal mark of numbers stored as text.", "point", "comma"
    )
    dates: str | None = setting(
        None,
        READING,
        "choice",
        "How to read a date such as 01/02/24.",
        "day-first",
        "month-first",
        "year-first",
    )

    target: tuple[str, ...] = setting((), COLUMNS, "columns", "A column to predict.")
    ignore: tuple[str, ...] = setting((), COLUMNS, "columns", "A column to leave out.")
    input: tuple[str, ...] = setting(
        (),
        COLUMNS,
        "columns",
        "A column to use although xlnn would leave it out. In a forecast, an extra input.",
    )
    number: tuple[str, ...] = setting((), COLUMNS, "columns", "A column to read as numbers.")
    category: tuple[str, ...] = setting((), COLUMNS, "columns", "A column to read as categories.")
    date: tuple[str, ...] = setting((), COLUMNS, "columns", "A column to read as dates.")

    test: float = setting(
        0.2, SPLIT, "number", "Share of rows kept aside to score the finished model.", at_most=0.9
    )
    validation: float | None = setting(
        None, SPLIT, "number", "Share of rows that choose the best epoch of your own layers.", at_most=0.9
    )
    split: str = setting(
        "random",
        SPLIT,
        "choice",
        "Hold out random rows, the last rows, or none.",
        "random",
        "ordered",
        "none",
    )
    refit: bool = setting(False, SPLIT, "switch", "After scoring, train the saved model again on all rows.")

    preset: str | None = setting(
        None, NETWORK, "choice", "A starting point, which fills settings that are left blank.", *PRESETS
    )
    task: str | None = setting(
        None, NETWORK, "choice", "Predict a number or a class.", "regression", "classification"
    )
    hidden: str | None = setting(
        None,
        NETWORK,
        "text",
        'Hidden layers, such as "dense 64 relu, dropout 0.1", or "none". Blank means the automatic recipe.',
    )
    shape: tuple[int, ...] | None = setting(
        None, NETWORK, "shape", "The image or sequence that each row holds, such as 8x8."
    )
    output: str | None = setting(
        None,
        NETWORK,
        "text",
        "The output layer's activation. Blank means linear for numbers and softmax for classes.",
    )
    loss: str | None = setting(
        None, NETWORK, "choice", "The error that training reduces.", "squared", "cross_entropy"
    )
    scaling: str = setting(
        "z-score",
        NETWORK,
        "choice",
        "How numbers are scaled, from the training rows only.",
        "z-score",
        "[0,1]",
        "[-1,1]",
        "none",
    )
    init: str | None = setting(
        None, NETWORK, "choice", "How the first weights are drawn.", "he", "glorot", "uniform", "zeros"
    )
    init_low: float = setting(
        -0.05, NETWORK, "number", "The lower limit of uniform first weights.", at_least=-MOST
    )
    init_high: float = setting(
        0.05, NETWORK, "number", "The upper limit of uniform first weights.", at_least=-MOST
    )
    search: bool = setting(
        False, NETWORK, "switch", "Compare several designs by cross-validation, and keep the best."
    )

    optimizer: str | None = setting(
        None, TRAINING, "choice", "The rule that updates the weights.", "adam", "sgd", "momentum", "lm", "scg"
    )
    learning_rate: float | None = setting(
        None, TRAINING, "number", "The size of each update.", at_least=1e-12
    )
    epochs: int | None = setting(
        None, TRAINING, "integer", "Passes over the training rows.", at_least=1, at_most=10**7
    )
    batch_size: int | None = setting(None, TRAINING, "integer", "Rows used for each update; 0 means all.")
    momentum: float = setting(
        0.9, TRAINING, "number", "Share of the last update that the momentum optimizer keeps.", at_most=0.9999
    )
    weight_decay: float | None = setting(
        None, TRAINING, "number", "How strongly weights are pulled toward zero."
    )
    clip: float | None = setting(
        None, TRAINING, "number", "The largest gradient length allowed.", at_least=1e-12
    )
    schedule: str | None = setting(
        None,
        TRAINING,
        "choice",
        "How the learning rate falls.",
        "constant",
        "linear",
        "exponential",
        "cosine",
    )
    final_rate: float = setting(0.0, TRAINING, "number", "The learning rate that the schedule falls toward.")
    shuffle: bool = setting(True, TRAINING, "switch", "Visit the rows in a new order each epoch.")
    class_weights: str | None = setting(
        None, TRAINING, "text", 'How much each class counts: "balanced", or a list such as "yes=5; no=1".'
    )
    seed: int = setting(
        0, TRAINING, "integer", "The same data and seed give the same model.", at_most=2**32 - 1
    )

    patience: int | None = setting(
        None, STOPPING, "integer", "Stop after this many epochs without improvement.", at_least=1
    )
    max_samples: int | None = setting(
        None, STOPPING, "integer", "Stop after learning from this many rows.", at_least=1
    )
    max_seconds: float | None = setting(
        None,
        STOPPING,
        "number",
        "Stop after this long. The model then depends on the computer's speed.",
        at_least=0.001,
    )
    stop_error: float | None = setting(
        None, STOPPING, "number", "Stop once the training error is under this."
    )
    stop_validation_error: float | None = setting(
        None, STOPPING, "number", "Stop once the validation error is under this."
    )
    stop_validation_accuracy: float | None = setting(
        None, STOPPING, "number", "Stop once the validation accuracy reaches this.", at_most=1
    )
    goal_error: float | None = setting(
        None,
        STOPPING,
        "number",
        "A test error that the report marks as met or missed. It never stops training.",
    )
    goal_accuracy: float | None = setting(
        None,
        STOPPING,
        "number",
        "A test accuracy that the report marks as met or missed. It never stops training.",
        at_most=1,
    )

    name: str | None = setting(None, MODEL, "text", "The model's name in the workbook.")
    author: str | None = setting(None, MODEL, "text", "Who made the model. Empty unless set.")
    resume: bool = setting(False, MODEL, "switch", "Continue training the saved model.")
    cutoff: float | None = setting(
        None,
        MODEL,
        "number",
        "With two classes, the probability from which the positive class is predicted.",
        at_most=1,
    )
    positive: str | None = setting(
        None, MODEL, "text", "With two classes, the one that the cut-off and the ROC chart refer to."
    )

    time: str | None = setting(None, FORECAST, "text", "The column of times.")
    horizon: int | None = setting(
        None, FORECAST, "integer", "How many steps to forecast.", at_least=1, at_most=10_000
    )
    season: int | None = setting(None, FORECAST, "integer", "Steps in one season; 1 means none.", at_least=1)
    window: int | None = setting(
        None, FORECAST, "integer", "How many past steps the network sees.", at_least=1, at_most=10_000
    )
    start: str | None = setting(
        None, FORECAST, "text", "Symbols to continue from, in place of the column's last ones."
    )

    def updated(self, given: Mapping[str, object], places: Mapping[str, str] | None = None) -> "Settings":
        """These settings with others on top. `places` gives each key's cell, for messages."""
        changes: dict[str, Any] = {}
        for key, value in given.items():
            where = places.get(key, "") if places else ""
            declared = find_setting(key, where)
            changes[declared.field] = declared.parse(value, where)
        settings = replace(self, **changes)
        if settings.preset is None:
            return settings
        changed = {declared.field for declared in settings.changed()}
        blank: dict[str, Any] = {
            key: value for key, value in PRESETS[settings.preset].items() if key not in changed
        }
        return replace(settings, preset=None, **blank)

    def changed(self) -> dict[Setting, Value]:
        """The values that differ from their defaults."""
        values = {declared: getattr(self, declared.field) for declared in SETTINGS}
        return {declared: value for declared, value in values.items() if value != declared.default}


SETTINGS: tuple[Setting, ...] = tuple(
    replace(item.metadata["setting"], field=item.name, default=item.default) for item in fields(Settings)
)
_BY_KEY = {declared.key: declared for declared in SETTINGS}


def find_setting(key: str, where: str = "") -> Setting:
    """Look a setting up however it is typed: --batch-size, batch_size or Batch size."""
    plain = re.sub(r"[\s_]+", "-", key.strip().lstrip("-").lower())
    if plain in _BY_KEY:
        return _BY_KEY[plain]
    close = difflib.get_close_matches(plain, _BY_KEY, 1)
    advice = f'Did you mean "{close[0]}"?' if close else "`xlnn train --help` lists them."
    raise SettingError(f'{where + ": " if where else ""}"{key}" is not a setting. {advice}')

"""The layer notation: "conv 8 5x5 relu, maxpool 2, dense 10 softmax"."""

import re
import unicodedata
from typing import Any

from xlnn.engine.layout import ACTIVATIONS, Shape
from xlnn.errors import NetworkError
from xlnn.network.layer import POOLS, Layer

__all__ = ["ACTIVATIONS", "parse_layers"]

MOST_CHARACTERS = 32_767  # as in a cell
EXAMPLES = {
    "dense": "dense 64 relu",
    "conv": "conv 8 3x3 relu",
    "maxpool": "maxpool 2",
    "avgpool": "avgpool 2x2",
    "lstm": "lstm 32",
    "dropout": "dropout 0.1",
}
_SIZES = re.compile(r"[0-9]{1,18}(x[0-9]{1,18})*")


def parse_layers(text: str) -> list[Layer]:
    """Commas, semicolons or line breaks part the layers. Blank text and "none" give no layers."""
    if len(text) > MOST_CHARACTERS:
        raise NetworkError(f"The layers take {len(text):,} characters. The limit is {MOST_CHARACTERS:,}.")
    plain = unicodedata.normalize("NFKC", text).lower()
    parts = [" ".join(part.split()) for part in re.split(r"[,;、\n]", plain) if part.strip()]
    if parts == ["none"]:
        return []
    layers = []
    for index, part in enumerate(parts):
        try:
            layers.append(_parse_layer(part))
        except NetworkError as error:
            raise NetworkError(f'Layer {index + 1}, "{part[:60]}": {error}', index) from None
    return layers


def _parse_layer(text: str) -> Layer:
    kind, *words = re.sub(r"(?<=[0-9]) ?[x×*] ?(?=[0-9])", "x", text).replace("=", " ").split() or [text]
    if kind not in EXAMPLES:
        raise NetworkError(f'start with one of {", ".join(EXAMPLES)}, as in "dense 64 relu".')
    fields: dict[str, Any] = {}
    if kind == "dropout":
        fields["rate"] = _take_rate(words)
    elif kind not in POOLS:
        fields["size"], *more = _take_sizes(words, kind, "a whole number of units")
        if more:
            raise NetworkError(f'the number of units comes first, as in "{EXAMPLES[kind]}".')
    if kind in ("conv", *POOLS):
        fields["window"] = _take_sizes(words, kind, "a window size")
    while words:
        name, value = _take_option(words, kind)
        if name in fields:
            raise NetworkError(f'"{name}" is given twice. Put a comma between layers.')
        fields[name] = value
    return Layer(kind, **fields)


def _take_sizes(words: list[str], kind: str, wanted: str) -> Shape:
    if not words or not _SIZES.fullmatch(words[0]):
        raise NetworkError(f'{kind} needs {wanted}, as in "{EXAMPLES[kind]}".')
    return tuple(map(int, words.pop(0).split("x")))


def _take_rate(words: list[str]) -> float:
    word = words.pop(0) if words else ""
    try:
        return float(word[:-1]) / 100 if word.endswith("%") else float(word)
    except ValueError:
        raise NetworkError('dropout needs a rate, as in "dropout 0.1".') from None


def _take_option(words: list[str], kind: str) -> tuple[str, object]:
    word = words.pop(0)
    if word in ACTIVATIONS:
        return "activation", word
    if kind == "lstm" and word == "sequence":
        return "sequence", True
    if kind == "conv" and word in ("valid", "same"):
        return "padding", word
    if kind == "conv" and word == "padding" and words:
        return "padding", words.pop(0)
    if kind == "conv" and word == "stride":
        return "stride", _take_sizes(words, kind, 'a size after "stride"')
    activations = f"an activation ({', '.join(ACTIVATIONS)})"
    allowed = {"dense": activations, "conv": f'{activations}, "stride 2" or "same"', "lstm": '"sequence"'}
    is_option = kind in allowed and word not in EXAMPLES
    advice = f"{kind} may end with {allowed[kind]}" if is_option else "Put a comma between layers"
    raise NetworkError(f'"{word[:60]}" is not understood. {advice}.')

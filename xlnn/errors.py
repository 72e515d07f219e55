"""Mistakes that a user can fix. Each message says where, what and how."""


class XlnnError(ValueError):
    """Shown to the user as it is, with no traceback."""


class SettingError(XlnnError):
    """A setting is unknown or out of range."""


class DataError(XlnnError):
    """The cells cannot be used as asked."""


class NetworkError(XlnnError):
    """The layers do not make a network, or the arrays do not fit it."""

    def __init__(self, message: str, layer: int | None = None) -> None:
        super().__init__(message)
        self.layer = layer  # counted from 0, so that a caller can name the layer's cell


class TrainingError(XlnnError):
    """Training produced nothing worth keeping."""


class ModelError(XlnnError):
    """A model is missing, or its sheet is damaged."""


class BookError(XlnnError):
    """A workbook cannot be read or written."""

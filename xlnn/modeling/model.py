"""What a workbook stores: column preparation, networks, labels and history."""

import datetime as dt
from dataclasses import dataclass, field

import numpy as np

from xlnn.data.preparation import Preparation
from xlnn.data.reading import Values
from xlnn.modeling.series import Series
from xlnn.network.nn import NN
from xlnn.settings import Settings

ROWS_AT_ONCE = 4096  # features take far more memory than values, so they are made in pieces


@dataclass(frozen=True)
class Member:
    """A network whose outputs, times `share`, are added to the model's outputs from `first` on."""

    network: NN
    share: float = 1.0
    first: int = 0


@dataclass(frozen=True)
class Epoch:
    """A point on the loss curve."""

    number: int
    training_error: float
    validation_error: float | None = None


@dataclass(frozen=True)
class Model:
    name: str
    preparation: Preparation
    members: tuple[Member, ...]
    settings: Settings = field(default_factory=Settings)
    history: tuple[Epoch, ...] = ()
    samples_trained: int = 0
    stopped: str = ""  # which rule ended training, in words
    created: dt.datetime | None = None
    saved: dt.datetime | None = None
    series: Series | None = None  # of a forecasting model

    def outputs(self, values: Values) -> Values:
        """(rows, outputs): a number in the user's units for a numeric target, and a probability per class."""
        preparation = self.preparation
        total = np.zeros((len(values), preparation.output_spans[-1].stop))
        for at in range(0, len(values), ROWS_AT_ONCE):
            rows = slice(at, at + ROWS_AT_ONCE)
            features = preparation.features(values[rows])
            for member in self.members:
                answer = member.network.predict(features.reshape(-1, *member.network.input_shape))
                answer = answer.reshape(len(features), -1).astype(np.float64)
                total[rows, member.first : member.first + answer.shape[1]] += member.share * answer
        for target, span in zip(preparation.targets, preparation.output_spans, strict=True):
            if not target.is_category:
                total[:, span] = target.decode(total[:, span])
        return total

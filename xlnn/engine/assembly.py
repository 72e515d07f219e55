"""Turn layers into stages: allocate their buffers, and work out the offsets of their windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, TypeVar

import numpy as np

from xlnn.engine import stages
from xlnn.engine.job import Part
from xlnn.engine.layout import ACTIVATIONS, Design, Floats, Layout, Shape, padded, zeros
from xlnn.engine.record import Offsets
from xlnn.engine.stages import PANEL, Stage, Weights

Kind = TypeVar("Kind", bound=Stage)


@dataclass(frozen=True)
class Flow:
    """The values that pass from one stage to the next, and their gradient."""

    shape: Shape
    pitch: int  # numbers from one position to the next
    size: int  # and from one row to the next
    values: Floats
    gradient: Floats

    @property
    def strides(self) -> list[int]:
        """Numbers between neighbours along each axis but the channels."""
        return [self.pitch * prod(self.shape[axis + 1 : -1]) for axis in range(len(self.shape) - 1)]


def offsets(counts: Sequence[int], strides: Sequence[int]) -> Offsets:
    """Where each point of a grid lies, the last axis running fastest."""
    found = np.arange(0, counts[0] * strides[0], strides[0]).astype(np.int32)
    for count, stride in zip(counts[1:], strides[1:], strict=True):
        if count > 1:
            found = np.add.outer(found, np.arange(count, dtype=np.int32) * stride).ravel()
    return found


class Assembly:
    """Builds one part. With no gradient buffer, the part can only predict."""

    def __init__(self, input_shape: Shape, capacity: int, gradient: Floats | None, key: int) -> None:
        self.capacity, self.gradient, self.key = capacity, gradient, key
        self.stages: list[Stage] = []
        self.passes_back = False
        self.panel = zeros(PANEL)
        size = padded(prod(input_shape))
        self.flow = self.start = Flow(input_shape, input_shape[-1], size, zeros(capacity * size), self.panel)

    def part(self, layers: Sequence[Design], parameters: Floats, scales_inputs: bool) -> Part:
        """Input scales, if any, follow the layers' parameters."""
        layout = Layout(layers)
        gradient = parameters if self.gradient is None else self.gradient
        blocks = zip(layers, layout.blocks(parameters), layout.blocks(gradient), strict=True)
        for layer, (weights, bias), (d_weights, d_bias) in blocks:
            if layer.kind == "dropout":
                self._add_dropout(layer)
            elif layer.kind == "lstm":
                self._add_lstm(layer, weights, d_weights, bias, d_bias)
            elif layer.kind in ("dense", "conv"):
                if layer.kind == "conv" and np.any(layer.margins):
                    self._add_border(layer)
                if scales_inputs and not self.passes_back:
                    scale, d_scale = parameters[layout.size :], gradient[layout.size :]
                    weights, d_weights = self._add_input_scale(weights, d_weights, scale, d_scale)
                self._add_dense(layer, weights, d_weights, bias, d_bias)
            else:
                kind = stages.MAX_POOL if layer.kind == "maxpool" else stages.AVERAGE_POOL
                self._add(
                    stages.Windowed, kind, self._new_flow(layer.output_shape), **self._windows(layer, 1)
                )
            self.passes_back |= bool(bias.size)
            if layer.activation != "linear":
                self._add_activation(layer.activation, is_last=layer is layers[-1])
        return Part(
            stages=self.stages,
            stage_count=len(self.stages),
            capacity=self.capacity,
            x=self.start.values,
            x_size=self.start.size,
            gradient=gradient,
        )

    def _for_learning(self, count: int) -> Floats:
        return self.panel if self.gradient is None else zeros(count)

    def _new_flow(self, shape: Shape) -> Flow:
        pitch = padded(shape[-1])
        size = prod(shape[:-1]) * pitch
        return Flow(shape, pitch, size, zeros(self.capacity * size), self._for_learning(self.capacity * size))

    def _add(self, record: type[Kind], kind: int, out: Flow, **fields: Any) -> None:
        x, self.flow = self.flow, out
        fields |= {
            "x": x.values,
            "d_x": x.gradient,
            "x_size": x.size,
            "out": out.values,
            "d_out": out.gradient,
        }
        fields |= {"positions": prod(out.shape[:-1]), "channels": out.shape[-1]}
        self.stages.append(record(kind=kind, passes_back=self.passes_back, **fields))

    def _windows(self, layer: Design, channels: int) -> dict[str, Any]:
        x, area = self.flow, self.flow.shape[:-1]
        counts, window, steps = layer.output_shape[:-1], layer.window, layer.stride
        if layer.kind == "dense":  # one window for each step, or one that covers everything
            window = (1,) if counts else area
            counts, steps = counts or (1,) * len(area), (1,) * len(area)
        moves = [stride * min(step, size) for stride, step, size in zip(x.strides, steps, area, strict=True)]
        within = offsets([*window, channels], [*x.strides, 1])
        origins = offsets([self.capacity, *counts], [x.size, *moves])
        return {"origins": origins, "window": within, "window_size": len(within)}

    def _weights(self, values: Floats, gradient: Floats, channels: int, units: int, flips: bool) -> Weights:
        places, width = len(values) // channels, padded(units)
        weights = Weights(
            values=values,
            gradient=gradient,
            places=places,
            channels=channels,
            units=units,
            width=width,
            panel=self.panel,
            zeros=self._for_learning(max(width, places * padded(channels))),
        )
        if flips and self.gradient is not None:
            weights.update(flipped=zeros(width * places * padded(channels)), counting=offsets([units], [1]))
        return weights

    def _add_dense(
        self, layer: Design, weights: Floats, d_weights: Floats, bias: Floats, d_bias: Floats
    ) -> None:
        channels, out = self.flow.shape[-1], self._new_flow(layer.output_shape)
        matrix = self._weights(weights, d_weights, channels, layer.size, self.passes_back)
        lines = self.capacity * prod(out.shape[:-1])
        fields = self._windows(layer, channels)
        fields |= {
            "weights": matrix,
            "bias": bias,
            "d_bias": d_bias,
            "out_rows": offsets([lines], [out.pitch]),
        }
        if layer.kind == "dense":
            self._add(stages.Dense, stages.DENSE, out, **fields)
        else:
            d_patches = self._for_learning(self.passes_back * lines * matrix.places * padded(channels))
            self._add(stages.Conv, stages.CONV, out, d_patches=d_patches, **fields)

    def _add_activation(self, name: str, is_last: bool) -> None:
        """It works in place, unless its slope or the loss needs the sums."""
        out = self.flow
        if is_last or name in ("silu", "softplus"):
            out = replace(out, values=zeros(len(out.values)))
        lines = self.capacity * prod(out.shape[:-1])
        kept = {"peaks": zeros(lines), "log_totals": zeros(lines)} if name == "softmax" else {}
        self._add(stages.Activation, stages.ACTIVATION, out, function=ACTIVATIONS.index(name), **kept)

    def _add_border(self, layer: Design) -> None:
        x, area = self.flow, self.flow.shape[:-1]
        out = self._new_flow((*np.add(area, np.sum(layer.margins, 1)).tolist(), x.shape[-1]))
        corner = sum(before * stride for (before, _), stride in zip(layer.margins, out.strides, strict=True))
        sources = offsets([self.capacity, *area], [x.size, *x.strides])
        targets = offsets([self.capacity, *area], [out.size, *out.strides]) + np.int32(corner)
        self._add(stages.Border, stages.BORDER, out, sources=sources, targets=targets, x_positions=prod(area))

    def _add_dropout(self, layer: Design) -> None:
        x, count = self.flow, self.capacity * self.flow.size
        out = Flow(x.shape, x.pitch, x.size, zeros(count), self._for_learning(count))
        self._add(
            stages.Dropout, stages.DROPOUT, out, rate=layer.rate, key=self.key + (len(self.stages) << 40)
        )

    def _add_input_scale(
        self, raw: Floats, d_raw: Floats, scale: Floats, d_scale: Floats
    ) -> tuple[Floats, Floats]:
        scaled, d_scaled = zeros(raw.size).reshape(raw.shape), zeros(raw.size)
        matrix = self._weights(scaled, d_scaled, len(raw), raw.shape[1], flips=False)
        fields = {"scaled": matrix, "raw": raw, "d_raw": d_raw, "scale": scale, "d_scale": d_scale}
        self._add(stages.InputScale, stages.INPUT_SCALE, self.flow, **fields)
        return scaled, d_scaled

    def _add_lstm(
        self, layer: Design, weights: Floats, d_weights: Floats, bias: Floats, d_bias: Floats
    ) -> None:
        (steps, inputs), units, pitch = layer.input_shape, layer.size, padded(layer.size)
        lines, joined_pitch = (steps + 1) * self.capacity, padded(inputs) + pitch
        self._add(
            stages.Lstm,
            stages.LSTM,
            self._new_flow(layer.output_shape),
            steps=steps,
            x_pitch=self.flow.pitch,
            inputs=self._weights(weights[:inputs], d_weights, inputs, 4 * units, self.passes_back),
            recurrent=self._weights(weights[inputs:], d_weights[inputs:], units, 4 * units, flips=True),
            bias=bias,
            d_bias=d_bias,
            joined=zeros(lines * joined_pitch),
            joined_rows=offsets([lines], [joined_pitch]),
            joined_columns=np.r_[:inputs, padded(inputs) : padded(inputs) + units].astype(np.int32),
            gates=zeros(lines * stages.GATE_BLOCKS * pitch),
            gate_rows=offsets([self.capacity], [stages.GATE_BLOCKS * pitch]),
            cells=zeros(lines * pitch),
            d_cell=self._for_learning(self.capacity * pitch),
            d_hidden=self._for_learning(self.capacity * pitch),
        )

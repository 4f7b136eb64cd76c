"""The view of an S-matrix: a chart for each input, and the whole matrix as an image if it is large."""
from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..panels import MOST_CURVES, Chart, Map, Panel, Picture, thinning
from ..units import Quantity, largest
from .monitor import Monitor, phase_of, squared

MOST_WITH_PHASES = 4  # inputs; a larger matrix shows its phases as an image
NO_PHASE = 0.03  # of an input's strongest output, which is -30 dB


def matrix_maps(monitor: Monitor, axis: Quantity, names: list[str]) -> list[Panel]:
    row, count = len(axis) // 2, len(names)
    s = monitor.record.read("s", row, slice(count), slice(count)).values
    numbers = np.arange(float(count))
    ticks = {float(n): names[n] for n in range(count)[thinning(count, 16)]}
    size = Map(f"{monitor.name} at {axis.spell(row)}", Quantity("from", "1", numbers), Quantity("to", "1", numbers),
               Quantity("|S|²", "1", np.abs(s) ** 2), "size", runs_down=True, ticks=ticks, y_ticks=ticks, decibels=10,
               prefers_decibels=True)
    phase = np.where(np.abs(s) > NO_PHASE * np.abs(s).max(axis=0), np.angle(s, deg=True), np.nan)
    return [size, replace(size, colour=Quantity("phase of S", "deg", phase), style="phase", decibels=0)]


def input_charts(monitor: Monitor, axis: Quantity, names: list[str], source: int) -> tuple[Chart, Chart]:
    """Returns the magnitudes and the phases of what one input sends to the outputs, or to the strongest of them."""
    outputs = np.arange(len(names))
    if monitor.is_in_series and len(axis) > 1:  # each curve becomes a panel, and reciprocity gives the others
        outputs = outputs[source:]
    column = monitor.record.read("s", slice(len(axis)), slice(None), source).values
    strengths = np.nan_to_num(np.abs(column)).max(axis=0)
    outputs = np.sort(outputs[np.argsort(-strengths[outputs])[:MOST_CURVES]])
    curves = [monitor.curve(f"to {names[output]}", axis, "s", output, source) for output in outputs]
    title, weakest = f"{monitor.name}, from {names[source]}", NO_PHASE * largest(strengths)
    return (Chart(title, axis, "|S|²", "1", list(map(squared, curves)), decibels=10, prefers_decibels=True),
            Chart(title, axis, "phase of S", "deg", [phase_of(curve, weakest) for curve in curves], "phase"))


def s_matrix_picture(monitor: Monitor) -> Picture:
    axis, names, parts = monitor.spectral_axis(), monitor.record.attribute("inputs").split(), monitor.options.parts
    is_small = len(names) <= MOST_WITH_PHASES
    has_sizes = set(parts) != {"phase"}
    has_phases = "phase" in parts if parts else is_small and not (monitor.is_in_series and len(axis) > 1)
    panels = [] if is_small or monitor.is_in_series else matrix_maps(monitor, axis, names)
    for source in range(min(len(names), MOST_CURVES)):
        sizes, phases = input_charts(monitor, axis, names, source)
        panels += [sizes] * has_sizes + [phases] * has_phases
    notes = [f"it has charts for the first {MOST_CURVES} of {len(names)} inputs"] if len(names) > MOST_CURVES else []
    return Picture(monitor.name, panels, columns=2, notes=notes)

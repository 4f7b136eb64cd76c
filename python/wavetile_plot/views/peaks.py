"""Shows the peak that a `far_field` or a `projection` found."""
from __future__ import annotations

import numpy as np

from ..panels import Chart, Panel
from ..units import Quantity, spelt
from .monitor import Monitor

PEAK_WORDS = {"peak_x": "x of the peak", "peak_y": "y of the peak", "peak_angle": "angle of the peak",
              "peak_width": "FWHM"}


def peak_note(monitor: Monitor, step: int) -> str:
    """Returns a second line for a title, if the monitor looked for its peak."""
    peak = {name: monitor.record.read(name, step) for name in PEAK_WORDS if name in monitor.record}
    words = [f"{name[5:].replace('width', 'FWHM')} = {spelt(value.values, value.units)}"
             for name, value in peak.items() if np.isfinite(value.values)]
    return f"\npeak: {', '.join(words)}" if words else ""


def peak_charts(monitor: Monitor, axis: Quantity) -> list[Panel]:
    """Follows the peak over a band or a sweep."""
    return [Chart(monitor.name, axis, words, monitor.units(name), [monitor.curve("", axis, name)])
            for name, words in PEAK_WORDS.items() if name in monitor.record and (len(axis) > 3 or monitor.is_in_series)]

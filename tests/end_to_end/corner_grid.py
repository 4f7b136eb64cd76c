"""A naive FDTD with Ez on the corners of its cells, at the Courant limit: the scheme that gprMax documents.

It has no absorber. The grid reaches so far past the model that nothing comes back in time, and what lies on the
model's edge goes on to there.
"""
import numpy as np

C, MU0 = 299792458.0, 1.25663706212e-6


def trace(cell, nodes, duration, current, source, receiver, conductors=(), resistance=None):
    """Places are nodes (i, j), and a conductor is (i0, j0, i1, j1). `current` takes the start of a step, and dt.

    With a `resistance`, for a layer one cell thick, `current` is a voltage. With a resistance of 0 it sets the field.
    """
    dt = cell / C / np.sqrt(2)
    margin = int(duration * C / cell / 2) + 2
    is_open = np.ones(np.add(nodes, 1))
    for i0, j0, i1, j1 in conductors:
        is_open[i0:i1 + 1, j0:j1 + 1] = 0
    is_open = np.pad(is_open, margin, mode="edge")
    field, before = np.zeros_like(is_open), np.zeros_like(is_open)
    samples, last_current, node = [], 0, tuple(np.add(source, margin))
    for step in range(int(duration / dt)):
        samples.append(field[tuple(np.add(receiver, margin))])
        # With H eliminated, and (c dt / cell)² = 1/2.
        neighbours = field[2:, 1:-1] + field[:-2, 1:-1] + field[1:-1, 2:] + field[1:-1, :-2]
        before[1:-1, 1:-1] = neighbours / 2 - before[1:-1, 1:-1]
        drive, gain = current(step * dt, dt), MU0 / (2 * dt)
        if resistance == 0:
            before[node] = -current((step + 0.5) * dt, dt) / cell
            drive = 0
        elif resistance:
            # The resistor's own current follows the mean of the field before and after the step.
            unloaded = before[node] + gain * last_current
            drive = (drive + cell * (field[node] + unloaded) / 2) / (resistance + cell * gain / 2)
        before[node] -= gain * (drive - last_current)
        last_current = drive
        field, before = before * is_open, field
    return np.arange(len(samples)) * dt, np.array(samples)

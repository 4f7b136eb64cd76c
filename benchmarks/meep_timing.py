"""Prints Meep's seconds of set-up, and its cell-steps a second, on one of the workloads:

    meep_timing.py crystal SIZE POLARIZATION
    meep_timing.py films WIDTH POLARIZATION LONG_AXIS
"""
import math
import sys
import time

import meep

import workloads

CELL_STEPS, FEWEST_STEPS = 1e8, 400
HIGH, LOW = (1 / wavelength for wavelength in workloads.BAND_UM)
SPECTRUM = ((LOW + HIGH) / 2, HIGH - LOW, workloads.FREQUENCIES)
PULSE = meep.GaussianSource((LOW + HIGH) / 2, fwidth=HIGH - LOW)
GLASS = meep.Medium(index=workloads.GLASS_INDEX)
PML_UM = workloads.PML_CELLS * workloads.CELL_UM


def crystal(size: int, polarization: str) -> meep.Simulation:
    rods = workloads.rods_across(size)
    places = [workloads.PITCH_UM * (n - (rods - 1) / 2) for n in range(rods)]
    simulation = meep.Simulation(
        cell_size=meep.Vector3(size * workloads.CELL_UM, size * workloads.CELL_UM),
        resolution=1 / workloads.CELL_UM,
        boundary_layers=[meep.PML(PML_UM)],
        geometry=[meep.Cylinder(workloads.ROD_RADIUS_UM, center=meep.Vector3(x, y), material=GLASS)
                  for x in places for y in places],
        sources=[meep.Source(PULSE, getattr(meep, polarization), meep.Vector3(*workloads.SOURCE_UM))])
    edge = workloads.half_width_um(size) - 0.5
    sides = [meep.FluxRegion(meep.Vector3(x * edge, y * edge), meep.Vector3(2 * edge * abs(y), 2 * edge * abs(x)),
                             weight=x + y) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    simulation.add_flux(*SPECTRUM, *sides)
    return simulation


def films(width: int, polarization: str, long_axis: str) -> meep.Simulation:
    def vector(along: float, across: float) -> meep.Vector3:
        return meep.Vector3(along, across) if long_axis == "x" else meep.Vector3(across, along)

    line = vector(0, width * workloads.CELL_UM)
    edge = workloads.half_width_um(workloads.FILM_CELLS) - 0.5
    places = [workloads.PITCH_UM * (n - (workloads.FILMS - 1) / 2) for n in range(workloads.FILMS)]
    simulation = meep.Simulation(
        cell_size=vector(workloads.FILM_CELLS * workloads.CELL_UM, width * workloads.CELL_UM),
        resolution=1 / workloads.CELL_UM,
        k_point=meep.Vector3(),
        boundary_layers=[meep.PML(PML_UM, direction=getattr(meep, long_axis.upper()))],
        geometry=[meep.Block(vector(workloads.FILM_UM, meep.inf), center=vector(place, 0), material=GLASS)
                  for place in places],
        sources=[meep.Source(PULSE, getattr(meep, polarization), vector(-edge, 0), size=line)])
    simulation.add_flux(*SPECTRUM, meep.FluxRegion(vector(edge, 0), line, direction=getattr(meep, long_axis.upper())))
    return simulation


def main(workload: str, size: str, *words: str) -> None:
    meep.verbosity(0)
    start = time.process_time()
    simulation = crystal(int(size), *words) if workload == "crystal" else films(int(size), *words)
    simulation.init_sim()
    simulation.fields.step()
    cells = math.prod(round(side / workloads.CELL_UM) for side in (simulation.cell_size.x, simulation.cell_size.y))
    steps = max(round(CELL_STEPS / cells), FEWEST_STEPS)
    ready = time.process_time()
    for _ in range(steps):
        simulation.fields.step()
    print("meep", meep.__version__, ready - start, cells * steps / (time.process_time() - ready))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Closed-form solutions to test against, which share no code with the simulator.

Time dependence is exp(-iωt). Lengths may be in any unit, as long as it is the same throughout.
"""
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import constants, optimize, special

Reals = NDArray[np.float64]
Complexes = NDArray[np.complex128]


def contrast(index: complex, polarization: str) -> complex:
    """The factor that makes the z field's normal derivative continuous, if that is taken with respect to n·k·x."""
    return index if polarization == "Ez" else 1 / index


def mie_coefficients(size: float, index: complex | None, polarization: str, count: int = 0) -> Complexes:
    """Returns the coefficients a_m, for m from 0, of the field J_m(kr) - a_m H_m(kr) outside a cylinder.

    `size` is the wavenumber times the radius, and an index of None means a perfect conductor. See Bohren and Huffman,
    Absorption and Scattering of Light by Small Particles (1983). Without a `count` of orders, it takes as many as a
    plane wave needs.
    """
    orders = np.arange(count or int(size + 4 * size ** (1 / 3)) + 8)
    if index is None:
        value, slope = (0, 1) if polarization == "Ez" else (1, 0)
    else:
        value = special.jv(orders, index * size)
        slope = contrast(index, polarization) * special.jvp(orders, index * size)
    return ((special.jvp(orders, size) * value - special.jv(orders, size) * slope)
            / (special.h1vp(orders, size) * value - special.hankel1(orders, size) * slope))


def over_all_orders(terms: NDArray) -> NDArray:
    """The sum over m and -m, of terms given for m from 0 along the last axis."""
    return 2 * terms.sum(axis=-1) - terms[..., 0]


def mie_widths(wavenumber: float, radius: float, index: complex | None, polarization: str) -> tuple[float, float]:
    """The scattering and the absorption width."""
    a = mie_coefficients(wavenumber * radius, index, polarization)
    scattering = 4 / wavenumber * float(over_all_orders(np.abs(a) ** 2))
    return scattering, 4 / wavenumber * float(over_all_orders(a.real)) - scattering


def mie_pattern(wavenumber: float, radius: float, index: complex | None, polarization: str, degrees: Reals) -> Reals:
    """The bistatic width, at angles from the forward direction."""
    a = mie_coefficients(wavenumber * radius, index, polarization)
    return 4 / wavenumber * np.abs(over_all_orders(a * np.cos(np.outer(np.radians(degrees), np.arange(len(a)))))) ** 2


def dipole_between_wires(wavenumber: float, radius: float, gap: float, index: complex) -> tuple[float, float]:
    """Returns the Purcell factor of an electric dipole in the middle of the gap between two wires, and pointing across
    that gap, and the share of its power that the wires absorb.

    Each wire scatters the field of the dipole and of the other wire. Graf's addition theorem expands those about its
    own axis.
    """
    most = 30
    orders = np.arange(-most, most + 1)
    shifts = orders[np.newaxis, :] - orders[:, np.newaxis]

    def moved(way: float) -> Complexes:
        """From the outgoing waves about one point to the regular waves about another, `way` further along x."""
        return special.hankel1(shifts, wavenumber * abs(way)) * np.sign(way) ** shifts

    centre = radius + gap / 2
    dipole = (np.abs(orders) == 1) / np.sqrt(2)  # Hz goes as H_1(kr) sin φ
    a = np.tile(mie_coefficients(wavenumber * radius, index, "Hz", most + 1)[np.abs(orders)], 2)
    root = np.sqrt(a)  # a scale that keeps the high orders well conditioned
    nothing = np.zeros(shifts.shape)
    coupling = np.block([[nothing, moved(-2 * centre)], [moved(2 * centre), nothing]])
    direct = np.vstack([moved(-centre), moved(centre)]) @ dipole
    incident = np.linalg.solve(np.eye(len(a)) + np.outer(root, root) * coupling, root * direct) / root
    purcell = 1 - (dipole @ np.hstack([moved(centre), moved(-centre)]) @ (a * incident)).real
    return purcell, float(np.sum(np.abs(incident) ** 2 * (a.real - np.abs(a) ** 2))) / purcell


def stack_flows(wavenumber: float, layers: Sequence[tuple[complex, float]], substrate: complex,
                polarization: str = "Ez", sine: float = 0) -> Reals:
    """Returns the net share of the incident power that crosses each surface of layers of (index, thickness).

    The light comes from vacuum, and `sine` is the sine of its angle. This is the transfer-matrix method, with a
    characteristic matrix for each layer.
    """
    def normal_index(index: complex) -> complex:
        return np.sqrt(index ** 2 - sine ** 2 + 0j)

    def admittance(index: complex) -> complex:
        return normal_index(index) / index * contrast(index, polarization)

    fields = [np.array([1, admittance(substrate)])]
    for index, thickness in reversed(layers):
        phase, own = wavenumber * normal_index(index) * thickness, admittance(index)
        fields.insert(0, np.array([[np.cos(phase), -1j * np.sin(phase) / own],
                                   [-1j * np.sin(phase) * own, np.cos(phase)]]) @ fields[0])
    incident = (fields[0][0] + fields[0][1] / admittance(1)) / 2
    return np.array([(z.conjugate() * tangent / admittance(1)).real for z, tangent in fields]) / abs(incident) ** 2


def stack_fractions(wavenumber: float, layers: Sequence[tuple[complex, float]], substrate: float,
                    polarization: str = "Ez", sine: float = 0) -> tuple[float, float]:
    """The shares of power that the layers of stack_flows() reflect and transmit."""
    flows = stack_flows(wavenumber, layers, substrate, polarization, sine)
    return 1 - flows[0], flows[-1]


def slab_index(wavenumber: float, width: float, core: float, cladding: float, polarization: str) -> float:
    """The effective index of a symmetric slab's fundamental mode."""
    ratio = 1 if polarization == "Ez" else (core / cladding) ** 2

    def mismatch(index: float) -> float:
        inside, outside = np.sqrt(core ** 2 - index ** 2), np.sqrt(index ** 2 - cladding ** 2)
        return wavenumber * inside * width / 2 - np.arctan2(ratio * outside, inside)

    return optimize.brentq(mismatch, cladding, core, xtol=1e-14)


def supermode_indices(wavenumber: float, width: float, gap: float, core: float, cladding: float,
                      polarization: str) -> tuple[float, float]:
    """The effective indices of the first even and odd modes of two equal slabs."""
    ratio = 1 if polarization == "Ez" else (core / cladding) ** 2

    def mismatch(index: float, parity: int) -> float:
        inside, outside = np.sqrt(core ** 2 - index ** 2), np.sqrt(index ** 2 - cladding ** 2)
        facing = outside * np.tanh(wavenumber * outside * gap / 2) ** parity
        return wavenumber * inside * width - np.arctan2(ratio * outside, inside) - np.arctan2(ratio * facing, inside)

    even, odd = (optimize.brentq(mismatch, cladding + 1e-9, core, args=(parity,), xtol=1e-14) for parity in (1, -1))
    return even, odd


def disk_resonance(order: int, index: float, polarization: str) -> complex:
    """ka of a disk's first whispering-gallery mode with 2 × order nodes round its rim. Q is -Re ka / (2 Im ka)."""
    def mismatch(size: complex) -> complex:
        return (contrast(index, polarization) * special.jvp(order, index * size)
                - special.jv(order, index * size) * special.h1vp(order, size) / special.hankel1(order, size))

    # The disk's edge lies between the first maximum and the first zero of J_m, so the search starts there.
    sizes = np.linspace(special.jnp_zeros(order, 1)[0], special.jn_zeros(order, 1)[0], 100) / index
    return optimize.newton(mismatch, min(sizes, key=lambda size: abs(mismatch(size))) + 0j, tol=1e-13)


def line_current_power(frequency: Reals) -> Reals:
    """Returns the power that a line current of 1 A radiates, in W/m."""
    return 2 * np.pi * frequency * constants.mu_0 / 8


def line_current_field(frequency: Reals, metres: float) -> Complexes:
    """Returns Ez at a distance of `metres` from a line current of 1 A."""
    return -2 * line_current_power(frequency) * special.hankel1(0, 2 * np.pi * frequency / constants.c * metres)

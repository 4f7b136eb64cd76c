"""The bands of a triangular lattice of circles, by plane-wave expansion with the inverse of ε's Fourier matrix."""
import functools

import numpy as np
from scipy.special import j1


@functools.cache
def expansion(background, circles, order):
    """The reciprocal vectors over 2π, and the matrix of 1 / ε. Each circle is (x, y, radius, ε), with a = 1."""
    steps = np.mgrid[-2 * order:2 * order + 1, -2 * order:2 * order + 1].reshape(2, -1).T
    vectors = steps @ np.array([[1, -1 / np.sqrt(3)], [0, 2 / np.sqrt(3)]])
    vectors = vectors[np.hypot(*vectors.T) < order * 2 / np.sqrt(3) + 1e-9]
    differences = 2 * np.pi * (vectors[:, None] - vectors)
    matrix = background * np.eye(len(vectors), dtype=complex)
    for x, y, radius, permittivity in circles:
        size = np.maximum(np.hypot(differences[..., 0], differences[..., 1]) * radius, 1e-12)
        fill = np.pi * radius ** 2 / (np.sqrt(3) / 2)
        matrix += (permittivity - background) * fill * 2 * j1(size) / size * np.exp(-1j * differences @ [x, y])
    return vectors, np.linalg.inv(matrix)


def triangular_bands(bloch, polarization, background, circles, order=9):
    """f a / c of each band, at the Bloch phases over a cell of a by √3 a."""
    vectors, inverse = expansion(background, circles, order)
    waves = vectors + [bloch[0], bloch[1] / np.sqrt(3)]
    sizes = np.hypot(*waves.T)
    operator = inverse * (np.outer(sizes, sizes) if polarization == "Ez" else waves @ waves.T)
    return np.sqrt(np.abs(np.linalg.eigvalsh(operator)))

"""Writes small GDSII and PNG files. GDSII lengths are in nanometres."""
import math
import struct
import zlib

import numpy as np


def record(kind, data=b""):
    return struct.pack(">HH", 4 + len(data), kind) + data


def words(kind, *values):
    return record(kind, struct.pack(f">{len(values)}H", *values))


def integers(kind, *values):
    return record(kind, struct.pack(f">{len(values)}i", *values))


def reals(kind, *values):
    def real(value):
        power = math.floor(math.log(abs(value), 16)) + 1 if value else -64
        return bytes([(value < 0) << 7 | power + 64]) + int(abs(value) / 16.0**power * 2**56).to_bytes(7, "big")

    return record(kind, b"".join(map(real, values)))


def name(kind, text):
    return record(kind, text.encode() + b"\0" * (len(text) % 2))


def element(kind, properties, points):
    return record(kind) + properties + integers(0x1003, *(x for point in points for x in point)) + record(0x1100)


def polygon(points, layer=1, datatype=0):
    return element(0x0800, words(0x0D02, layer) + words(0x0E02, datatype), [*points, points[0]])


def corners(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def box(*bounds):
    return element(0x2D00, words(0x0D02, 1) + words(0x2E02, 0), corners(*bounds) + corners(*bounds)[:1])


def path(points, width, ends=0, extensions=None):
    extended = integers(0x3003, extensions[0]) + integers(0x3103, extensions[1]) if extensions else b""
    return element(0x0900, words(0x0D02, 1) + words(0x0E02, 0) + words(0x2102, ends) + integers(0x0F03, width)
                   + extended, points)


MIRROR, ABSOLUTE_SIZE, ABSOLUTE_ANGLE = 0x8000, 0x4, 0x2


def reference(to, *points, flags=0, magnification=1, angle=0, array=None):
    properties = name(0x1206, to) + words(0x1A01, flags) + reals(0x1B05, magnification) + reals(0x1C05, angle)
    return element(0x0B00 if array else 0x0A00, properties + (words(0x1302, *array) if array else b""),
                   points or [(0, 0)])


def gds(**cells):
    """Each cell is the bytes of its elements."""
    body = b"".join(words(0x0502, *[0] * 12) + name(0x0606, cell) + elements + record(0x0700)
                    for cell, elements in cells.items())
    return (words(0x0002, 600) + words(0x0102, *[0] * 12) + name(0x0206, "LIB") + reals(0x0305, 1e-3, 1e-9) + body
            + record(0x0400))


def png(pixels, depth=8, palette=None, size=None):
    """`pixels` is (rows, columns) or (rows, columns, channels), from the top. Its gamma is not the usual one."""
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = np.atleast_3d(pixels).astype(">u2" if depth == 16 else "u1")
    rows, columns, channels = pixels.shape
    colour_type = 3 if palette else {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    lines = (np.packbits(row) if depth == 1 else row for row in pixels)
    return (b"\x89PNG\r\n\x1a\n"
            + chunk(b"IHDR", struct.pack(">IIBBBBB", *(size or (columns, rows)), depth, colour_type, 0, 0, 0))
            + chunk(b"gAMA", struct.pack(">I", 70000))
            + (chunk(b"PLTE", bytes(palette)) if palette else b"")
            + chunk(b"IDAT", zlib.compress(b"".join(b"\0" + line.tobytes() for line in lines))) + chunk(b"IEND", b""))


def coupler_gap(x):
    """The gap in nm between the guides of configs/directional_coupler.gds: 2.2 µm straight, then cosine S-bends."""
    return 200 + 350 * (1 - np.cos(np.pi * np.clip((np.abs(x) - 1100) / 6000, 0, 1)))


def directional_coupler():
    """The bytes of that file: a guide 400 nm wide, and its mirror image."""
    bend = np.linspace(1100, 7100, 41)
    x = np.concatenate([[-7500], -bend[::-1], bend, [7500]])
    arm = path([(round(along), round(gap / 2 + 200)) for along, gap in zip(x, coupler_gap(x))], 400)
    return gds(arm=arm, coupler=reference("arm") + reference("arm", flags=MIRROR))

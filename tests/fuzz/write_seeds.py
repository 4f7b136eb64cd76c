"""Writes the inputs that the fuzzers start from into FOLDER/NAME."""
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "end_to_end"))

from layout_files import MIRROR, box, gds, path, polygon, reference  # noqa: E402

MODEL = """#title: seed
#domain: 0.2 0.1 0.002
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 2e-9
#material: 4 0.01 1 0 soil
#waveform: gaussiandot 1 1e9 w
#hertzian_dipole: z 0.05 0.05 0 w
#rx: 0.1 0.05 0
"""
COMMANDS = [
    "#src_steps: 0.002 0 0\n#rx_steps: 0.002 0 0\n#pml_cells: 8\n#time_step_stability_factor: 0.9",
    "#add_dispersion_debye: 1 2 1e-10 soil\n#box: 0 0 0 0.2 0.04 0.002 soil",
    "#add_dispersion_lorentz: 1 2 1e9 1e8 soil\n#cylinder: 0.1 0.03 0 0.1 0.03 0.002 0.01 soil n",
    "#add_dispersion_drude: 1 1e9 1e8 soil\n#cylindrical_sector: z 0.1 0.05 0 0.002 0.02 30 90 soil",
    "#triangle: 0 0 0 0.1 0 0 0 0.1 0 0.002 pec\n#rx_array: 0.04 0.04 0 0.08 0.04 0 0.02 0 0",
    "#snapshot: 0 0 0 0.2 0.1 0.002 0.002 0.002 0.002 1e-9 a\n#rx: 0.1 0.06 0 b Ez Hx",
    "#include_file: more.in\0#waveform: contsine 1 1e9 s\n#hertzian_dipole: z 0.06 0.05 0 s 1e-10 1e-9",
    "#excitation_file: w.txt\n#hertzian_dipole: z 0.06 0.05 0 u\0time u\n0 0\n1e-10 1\n2e-10 0\n",
]
SEEDS = {
    "gprmax": [MODEL + commands for commands in COMMANDS],
    "quantity": ["0-1.5e3", "1 0.8 µm", "2 20fs", "3 1.55 um", "3 9 eV", "3 2e15 rad/s", "4 50 MHz", "5 0.5 rad",
                 "6 10 mS/m", "7 \u22123 mV"],
    "expression": ["= -period * (1 - duty)^2 / 3 um^2 + 2e15 rad/s * 1 mS/m",
                   "= max(abs(out-1.Ez[:, 0])**2, 1j == 2)", "= b[0][a > 2]",
                   "= where(c < 2 and l >= 1 or 0, sin(30 deg + pi), mod(c0, 1 m/s))",
                   "= sum(b[..., None, ::-1], axis=-1)",
                   "= interp(1.5, [1, 2], [3 nm, 4 nm]) + fwhm(d, a) + integral(b, a)[argmax(d)]",
                   "= b[0, [2, len(a)]]"],
    "table": ["time (ns),volts\r\n0,1\r\n\r\n1,2.5e-3\r\n", "A title\nt/ps;x\n2,5;1\n1,5;-2\n# end\n",
              '"t_s"\t"v"\n1\t"2"\n3\t4\n', "| 1 | 2 |\n| 3 | 4 |\n", "1 2 3\n4 5 6\n"],
    "gds": [gds(top=polygon([(0, 0), (9, 0), (0, 9)]) + box(0, 0, 5, 5)),
            gds(top=reference("a", (0, 0), (90, 0), (0, 90), flags=MIRROR, angle=30, array=(2, 3)),
                a=reference("b", magnification=2),
                b=path([(0, 0), (50, 0), (0, 9)], -8, ends=1) + path([(0, 0), (5, 5)], 4, ends=4, extensions=(1, 2)))],
}

for name, seeds in SEEDS.items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed{number}").write_bytes(seed if isinstance(seed, bytes) else str(seed).encode())

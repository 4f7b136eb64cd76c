"""Open a result in ParaView, with a colour scale that suits its field and the outline of the geometry.

Run it with pvpython. It opens a window, unless it is asked for a picture or a state file.
"""
import argparse
import html
import re
import sys
from pathlib import Path
from typing import Any, Optional

from paraview import simple

WIDTH_PIXELS = 720
TRIED_FRAMES = 12


def view_in(xdmf: Path, result: Path) -> Optional[str]:
    """Returns the name of the view in an XDMF file (a monitor's, or "grid"), or None if it is of another result."""
    with xdmf.open(encoding="utf-8", errors="replace") as file:
        opening = re.search(r'<Domain Name="wavetile: (.*)">\n<Grid Name="([^" ]*)', file.read(4096))
    if not opening:
        return None
    source = xdmf.with_name(html.unescape(opening[1]))
    return opening[2] if source.is_file() and result.is_file() and source.samefile(result) else None


def xdmf_of(result: Path, monitor: Optional[str]) -> Path:
    """Finds the XDMF file of `monitor`. By default it takes the first monitor over an area, or else the grid."""
    if result.suffix == ".xdmf" and result.is_file():
        return result
    beside = {view: path for path in sorted(result.parent.glob("*.xdmf")) if (view := view_in(path, result))}
    names = sorted(beside, key=lambda name: name == "grid")
    if not names:
        sys.exit(f"{result}: expected a result with its XDMF files beside it")
    if monitor and monitor not in names:
        sys.exit(f"{result}: no view {monitor}; choose from {', '.join(names)}")
    return beside[monitor or names[0]]


def with_complex_parts(frames: Any) -> Any:
    """A large complex field comes as one array of two components. This adds its parts, as a small one has them."""
    for name in [array.GetName() for array in frames.PointData if array.GetNumberOfComponents() > 1]:
        real, imag = f"{name}_X", f"{name}_Y"
        for part, formula in {"real": real, "imag": imag, "magnitude": f"sqrt({real}^2 + {imag}^2)"}.items():
            frames = simple.Calculator(Input=frames, Function=formula, ResultArrayName=f"{name}_{part}",
                                       ResultArrayType="Float")
    return frames


def field_of(frames: Any, asked: Optional[str]) -> str:
    names = sorted((array.GetName() for array in frames.PointData if array.GetNumberOfComponents() == 1),
                   key=lambda name: (name == "permittivity", name.endswith(("_imag", "_magnitude")), name[1] != "z"))
    if asked and asked not in names:
        sys.exit(f"no array {asked}; choose from {', '.join(names)}")
    return asked or names[0]


def times_of(frames: Any) -> list[float]:
    """Always returns a list, although ParaView gives a single time as a number, and none for the grid."""
    if hasattr(frames, "Input"):
        return times_of(frames.Input)
    times = frames.TimestepValues
    return [times] if isinstance(times, float) else list(times or [0])


def peak_at(frames: Any, field: str, time: float) -> float:
    frames.UpdatePipeline(time)
    return max(abs(end) for end in frames.PointData[field].GetRange())


def typical_frame(frames: Any, field: str) -> float:
    """Returns the time of the frame with the median peak, leaving out the frames that have almost no field."""
    times = times_of(frames)
    peaks = sorted((peak_at(frames, field, time), time) for time in times[::1 + len(times) // TRIED_FRAMES])
    active = [time for peak, time in peaks if peak >= 0.02 * peaks[-1][0]]
    return active[len(active) // 2]


def show_field(frames: Any, view: Any, field: str, peak: float) -> Any:
    """A signed field is blue to red, with white at zero, and saturates below the peak so that weak waves show."""
    display = simple.Show(frames, view, Representation="Surface", Ambient=1, Diffuse=0)
    simple.ColorBy(display, ("POINTS", field))
    colours = simple.GetColorTransferFunction(field)
    colours.AutomaticRescaleRangeMode = "Never"
    colours.ColorSpace = "Lab"
    top = peak or 1
    if field == "permittivity" or field.endswith("_magnitude"):
        colours.RGBPoints = [0, 1, 1, 1, top / 2, 0.99, 0.6, 0.2, top, 0.5, 0, 0.15]
    else:
        colours.RGBPoints = [-0.6 * top, 0.02, 0.25, 0.6, 0, 1, 1, 1, 0.6 * top, 0.7, 0.05, 0.1]
    return display


def show_outline(frames: Any, view: Any) -> None:
    levels = [sum(frames.PointData["permittivity"].GetRange()) / 2]
    outline = simple.Contour(Input=frames, ContourBy=["POINTS", "permittivity"], Isosurfaces=levels, ComputeScalars=0)
    simple.Show(outline, view, ColorArrayName=["POINTS", ""], AmbientColor=[0, 0, 0], DiffuseColor=[0, 0, 0],
                LineWidth=2)


def fill_view(frames: Any, view: Any) -> None:
    left, right, bottom, top, _, _ = frames.GetDataInformation().GetBounds()
    height = min(max(round(WIDTH_PIXELS * (top - bottom) / (right - left)), 100), 1000)
    view.ViewSize = [WIDTH_PIXELS, height]
    view.CameraParallelProjection = 1
    view.InteractionMode = "2D"
    simple.Render(view)  # the first rendering moves the camera to see everything
    view.CameraParallelScale = max(top - bottom, (right - left) * (height - 1) / WIDTH_PIXELS) / 2


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path, help="NAME.h5, or one of its XDMF files")
    parser.add_argument("--monitor", help="a snapshot, a dft over an area, or grid")
    parser.add_argument("--field", help="an array, such as Hx or Ez_magnitude")
    parser.add_argument("--time", type=float, help="of the frame that is shown and sets the scale, in the file's unit")
    parser.add_argument("--picture", help="write this PNG file")
    parser.add_argument("--state", help="write this .pvsm file, for paraview --state")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    frames = simple.Xdmf3ReaderS(FileName=[str(xdmf_of(args.result, args.monitor).absolute())])
    frames.UpdatePipeline(times_of(frames)[0])
    frames = with_complex_parts(frames)
    frames.UpdatePipeline(times_of(frames)[0])
    field = field_of(frames, args.field)
    time = typical_frame(frames, field) if args.time is None else args.time
    view = simple.CreateRenderView(ViewTime=time, OrientationAxesVisibility=0)
    simple.GetAnimationScene().UpdateAnimationUsingDataTimeSteps()
    simple.GetAnimationScene().AnimationTime = time
    display = show_field(frames, view, field, peak_at(frames, field, time))
    show_outline(frames, view)
    fill_view(frames, view)
    if args.picture:
        simple.SaveScreenshot(args.picture, view)
    display.SetScalarBarVisibility(view, True)
    if args.state:
        simple.AssignViewToLayout(view, simple.CreateLayout())
        simple.SaveState(args.state)
    if not args.picture and not args.state:
        simple.Interact(view)


if __name__ == "__main__":
    main()

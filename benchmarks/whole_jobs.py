"""Times the configs in jobs/, from the command's start to its exit. To add a job, add a file there."""
import argparse
import statistics
from dataclasses import replace
from pathlib import Path

from runner import Runner, Timing
from workloads import EMPTY

JOBS = {path.stem: path for path in sorted(Path(__file__).with_name("jobs").glob("*.yaml"))}
CPU_SHORTENING = 20


def add_job_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for the section jobs")
    group.add_argument("--job", action="append", choices=JOBS, metavar="NAME",
                       help=f"only this job; may be repeated ({', '.join(JOBS)})")
    group.add_argument("--device", help="as for wavetile run (default: cuda if there is a GPU, or else cpu)")
    group.add_argument("--threads", help="as for wavetile run")
    group.add_argument("--shorten", type=int, metavar="N",
                       help=f"divide each fixed length by N (default: 1, but {CPU_SHORTENING} on a CPU)")
    group.add_argument("--against", type=Path, metavar="PROGRAM", help="another build of wavetile to time beside it")


def figures_of(timing: Timing) -> str:
    return f"{timing.steps:9} {timing.rate:9.2f} {timing.wall:8.2f} {timing.wall - timing.stepping:8.2f}"


def time_jobs(runner: Runner) -> None:
    arguments = runner.arguments
    device = arguments.device or ("cuda" if runner.has_gpu else "cpu")
    options = ["--device", device, *(["--threads", arguments.threads] if arguments.threads else [])]
    shortening = arguments.shorten or (CPU_SHORTENING if device == "cpu" else 1)
    runners = [runner, *([replace(runner, program=arguments.against.resolve())] if arguments.against else [])]

    empty = " and ".join(f"{each.median(EMPTY, *options).wall:.2f} s" for each in runners)
    print(f"{' '.join(options)}{f' --shorten {shortening}' if shortening > 1 else ''}; "
          f"an empty job takes {empty}, which the seconds include")
    headings = f"{'steps':>9} {'Gcell/s':>9} {'seconds':>8} {'outside':>8}"
    print(f"{'job':20} {headings}" + (f"   against: {headings} {'gain':>6}" if arguments.against else ""))
    rates, gains = [], []
    for name in arguments.job or JOBS:
        steps = runner.fixed_steps(JOBS[name]) if shortening > 1 else None
        length = ["--set", f"run={{steps: {max(steps // shortening, 1)}}}"] if steps else []
        timing, *others = (each.median(JOBS[name], *options, *length) for each in runners)
        if timing.steps:  # a fixed angle takes none
            rates.append(timing.rate)
        line = f"{name:20} {figures_of(timing)}"
        for other in others:
            gains.append(other.wall / timing.wall)
            line += f"{'':12}{figures_of(other)} {gains[-1]:6.1f}"
        print(line, flush=True)
    for label, values in (("Gcell-steps/s", rates), ("gain", gains)):
        if values:
            print(f"{label}: {min(values):.2f} to {max(values):.2f}, "
                  f"geometric mean {statistics.geometric_mean(values):.2f}")

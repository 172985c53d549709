"""Times steps of spectral solvers in three ways: ordinary PyTorch, an expert's code on cuFFT, and fftune.

Times are of replays from a CUDA graph. The expert's kernels need CuPy. Exits 1 if the ways disagree.
With --compile, the ordinary steps go through torch.compile, with its default backend and with ours.
"""

import argparse
import functools
import statistics
import sys
import time
from collections.abc import Callable

import torch
from steps import (
    gross_pitaevskii,
    micromagnetics,
    navier_stokes,
    neural_operator,
    poisson,
    ptychography,
    richardson_lucy,
)
from steps.common import Step, Ways
from whole_steps import TOLERANCE, medians, torch_graph

STEPS: dict[str, Callable[[], Ways]] = {
    "magnet": micromagnetics.ways,
    "film": functools.partial(micromagnetics.ways, (32, 128, 128)),
    "ptychography": ptychography.ways,
    "condensate": gross_pitaevskii.ways,
    "deconvolution": richardson_lucy.ways,
    "turbulence": navier_stokes.ways,
    "neural_operator": neural_operator.ways,
    "box": poisson.box,
    "channel": poisson.channel,
}


def checked_times(name: str, ways: Ways, steps: dict[str, Step]) -> dict[str, float]:
    expected = ways.comparable(ways.ordinary())
    for label, step in steps.items():
        error = float((ways.comparable(step()) - expected).norm() / expected.norm())
        if not error < TOLERANCE:
            sys.exit(f"{name}: the {label} step is {error:.1e} away from the ordinary one")
    return medians({label: torch_graph(step) for label, step in steps.items()})


def measure(name: str) -> float:
    """Prints the step's row, and returns the speedup over the expert."""
    ways = STEPS[name]()
    steps = {"ordinary": ways.ordinary, "expert": ways.expert, "fused": ways.fused, **dict(ways.rivals)}
    times = checked_times(name, ways, steps)
    ordinary, expert, fused, *_ = times.values()
    print(f"| {name} | {ordinary:.1f} | {expert:.1f} | {fused:.1f} | {expert / fused:.2f}x |", flush=True)
    for label, _ in ways.rivals:
        print(f"| {name}, by {label} | | {times[label]:.1f} | {fused:.1f} | {times[label] / fused:.2f}x |")
    return expert / fused


def measure_compiled(name: str) -> float:
    """Prints the step's row, and returns our backend's speedup over the faster of PyTorch's two ways."""
    ways = STEPS[name]()
    steps: dict[str, Step] = {"ordinary": ways.ordinary}
    seconds = []
    torch.compiler.reset()
    torch.compile(torch.sin)(torch.ones(1, device="cuda"))  # or the first backend would pay for the imports
    for backend in ("inductor", "fftune"):
        steps[backend] = torch.compile(ways.ordinary, backend=backend, dynamic=False)
        began = time.perf_counter()
        steps[backend]()
        seconds.append(f"{time.perf_counter() - began:.1f}")
    eager, default, ours, by_hand = checked_times(name, ways, steps | {"fused": ways.fused}).values()
    speedup = min(eager, default) / ours
    cells = (
        f"{eager:.1f} | {default:.1f} | {ours:.1f} | {by_hand:.1f} | {speedup:.2f}x | {', '.join(seconds)}"
    )
    print(f"| {name} | {cells} |", flush=True)
    return speedup


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS), help="these steps")
    parser.add_argument("--compile", action="store_true", help="time the backends of torch.compile")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU to time")
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}: median microseconds\n")
    columns = ["Ordinary", "Expert", "fftune", "Over the expert"]
    if arguments.compile:
        columns = ["Eager", "Default", "fftune", "By hand", "Over PyTorch", "Seconds to compile each"]
    print(f"| Step | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    speedups = map(measure_compiled if arguments.compile else measure, arguments.only)
    print(f"\nGeometric mean: {statistics.geometric_mean(speedups):.2f}x")


if __name__ == "__main__":
    main()

"""Times steps of spectral solvers in three ways: ordinary PyTorch, an expert's code on cuFFT, and fftune.

Times are of replays from a CUDA graph. The expert's kernels need CuPy. Exits 1 if the ways disagree.
"""

import argparse
import functools
import statistics
import sys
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
from steps.common import Ways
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


def measure(name: str) -> float:
    """Prints the step's row, and returns the speedup over the expert."""
    ways = STEPS[name]()
    steps = {"ordinary": ways.ordinary, "expert": ways.expert, "fused": ways.fused, **dict(ways.rivals)}
    expected = ways.comparable(ways.ordinary())
    for label, step in steps.items():
        error = float((ways.comparable(step()) - expected).norm() / expected.norm())
        if not error < TOLERANCE:
            sys.exit(f"{name}: the {label} step is {error:.1e} away from the ordinary one")
    times = medians({label: torch_graph(step) for label, step in steps.items()})
    ordinary, expert, fused, *_ = times.values()
    print(f"| {name} | {ordinary:.1f} | {expert:.1f} | {fused:.1f} | {expert / fused:.2f}x |", flush=True)
    for label, _ in ways.rivals:
        print(f"| {name}, by {label} | | {times[label]:.1f} | {fused:.1f} | {times[label] / fused:.2f}x |")
    return expert / fused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS), help="these steps")
    names = parser.parse_args().only
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU to time")
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}: median microseconds\n")
    print("| Step | Ordinary | Expert | fftune | Over the expert |\n|---|--:|--:|--:|--:|")
    print(f"\nGeometric mean: {statistics.geometric_mean(map(measure, names)):.2f}x")


if __name__ == "__main__":
    main()

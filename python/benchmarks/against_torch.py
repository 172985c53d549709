"""Times fftune against torch.fft in eager mode: wall time per call, host cost included.

Both compute the unnormalised transform. Exits 1 if their results differ.
"""

import argparse
import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

import fftune

Call = Callable[[], Tensor]

SAMPLES = 11
SAMPLE_US = 8000  # long enough to hide the synchronisation that ends a sample


class Workload(NamedTuple):
    name: str
    inverse: bool
    dtype: torch.dtype
    batch: int
    grid: tuple[int, ...]


def parse_workload(name: str) -> Workload:
    match = re.fullmatch(r"(r2c|c2r)-f(32|64)-([1-9]\d*(?:x[1-9]\d*){0,2})(?:-b([1-9]\d*))?", name)
    if not match:
        raise argparse.ArgumentTypeError(f"{name!r} is no out-of-place r2c or c2r, such as r2c-f32-64x64x64")
    kind, bits, shape, batch = match.groups()
    dtype = torch.float32 if bits == "32" else torch.float64
    return Workload(name, kind == "c2r", dtype, int(batch or 1), tuple(map(int, shape.split("x"))))


def contenders(workload: Workload) -> dict[str, Call]:
    batch = (workload.batch,) if workload.batch > 1 else ()
    grid, nx = workload.grid, workload.grid[-1]
    axes = tuple(range(-len(grid), 0))
    x = torch.rand((*batch, *grid), dtype=workload.dtype, device="cuda") * 2 - 1
    if workload.inverse:
        x = torch.fft.rfftn(x, dim=axes).contiguous()
    # r2c and c2r take the last three axes.
    volume = x.view(*batch, *(1,) * (3 - len(grid)), *x.shape[len(batch) :])
    if workload.inverse:
        inverse = fftune.prepare_c2r(volume, nx)
        return {
            "torch": lambda: torch.fft.irfftn(x, s=grid, norm="forward"),
            "prepared": lambda: inverse(volume),
            "plain": lambda: fftune.c2r(volume, nx),
            "drop-in": lambda: fftune.irfftn(x, s=grid, norm="forward"),
        }
    forward = fftune.prepare_r2c(volume)
    return {
        "torch": lambda: torch.fft.rfftn(x, dim=axes),
        "prepared": lambda: forward(volume),
        "plain": lambda: fftune.r2c(volume),
        "drop-in": lambda: fftune.rfftn(x, dim=axes),
    }


def require_agreement(workload: Workload, calls: dict[str, Call]) -> None:
    expected = calls["torch"]().flatten()
    for label, call in calls.items():
        error = float((call().flatten() - expected).norm() / expected.norm())
        if not error < 50 * torch.finfo(workload.dtype).eps:
            sys.exit(f"{workload.name}: the {label} call is {error:.1e} away from torch.fft")


def microseconds_per_call(call: Call, count: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(count):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6 / count


def sample(calls: dict[str, Call]) -> dict[str, list[float]]:
    """Takes turns among the calls, so that drift reaches them alike."""
    counts = {
        label: max(5, int(SAMPLE_US / microseconds_per_call(call, 20))) for label, call in calls.items()
    }
    samples: dict[str, list[float]] = {label: [] for label in calls}
    for _ in range(SAMPLES):
        for label, call in calls.items():
            samples[label].append(microseconds_per_call(call, counts[label]))
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="example: python %(prog)s $(fftune workloads standard) -o torch.json"
    )
    parser.add_argument("workloads", nargs="+", type=parse_workload, metavar="WORKLOAD")
    parser.add_argument("--table", type=Path, help="tried before the default plans")
    parser.add_argument("-o", "--output", type=Path, help="samples, for `fftune bench --import`")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU to time")
    try:
        fftune.load_table(arguments.table)
    except OSError as error:
        parser.error(str(error))

    gpu = torch.cuda.get_device_name()
    print(f"Eager calls on {gpu}, PyTorch {torch.__version__}: median microseconds, and speedup")
    speedups: dict[str, list[float]] = {"prepared": [], "plain": [], "drop-in": []}
    print(f"{'workload':28}{'torch.fft':>10}" + "".join(f"{label:>17}" for label in speedups))
    records = []
    for workload in arguments.workloads:
        calls = contenders(workload)
        require_agreement(workload, calls)
        samples = sample(calls)
        records.append(
            {"workload": workload.name, "plan_us": samples["prepared"], "library_us": samples["torch"]}
        )
        medians = {label: statistics.median(times) for label, times in samples.items()}
        for label, ratios in speedups.items():
            ratios.append(medians["torch"] / medians[label])
        cells = (f"{medians[label]:10.1f}{ratios[-1]:6.2f}x" for label, ratios in speedups.items())
        print(f"{workload.name:28}{medians['torch']:10.1f}{''.join(cells)}", flush=True)
    for title, summary in (("geometric mean", statistics.geometric_mean), ("lowest", min)):
        print(f"{title:38}" + "".join(f"{summary(ratios):16.2f}x" for ratios in speedups.values()))

    if arguments.output:
        document = {
            "version": 1,
            "library": "torch",
            "library_version": torch.__version__.partition("+")[0],
            "gpu": gpu,
            "protocol": "eager",
            "workloads": records,
        }
        arguments.output.write_text(json.dumps(document) + "\n")


if __name__ == "__main__":
    main()

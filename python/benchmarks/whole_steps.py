"""Times whole steps of six spectral programs on fftune, beside the same steps on torch.fft or cupy.fft.

Times are wall time per step, host cost included: eager, and replayed from a CUDA graph. Then come single
calls, whose time is mostly the host's. Exits 1 if a step fails, or its result differs from its baseline's.
"""

import argparse
import functools
import importlib
import math
import statistics
import sys
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from against_torch import sample
from torch import Tensor

import fftune

AXES = (-3, -2, -1)
TOLERANCE = 1e-4  # relative, of a step in single precision

Step = Callable[[], Any]


def torch_graph(step: Step) -> Step:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


class Program(NamedTuple):
    """`steps` has the baseline first. The last is the one that the manual advises, and the summary counts."""

    steps: dict[str, Step]
    capture: Callable[[Step], Step] = torch_graph


def on_both(step: Callable[[Any], Any], **more: Step) -> Program:
    return Program({"baseline": lambda: step(torch.fft), "fft": lambda: step(fftune.fft), **more})


def wavenumbers(grid: tuple[int, ...], real: bool = True) -> Tensor:
    axes = [torch.fft.fftfreq(n, 1 / n) for n in grid]
    if real:
        axes[-1] = torch.fft.rfftfreq(grid[-1], 1 / grid[-1])
    return torch.stack(torch.meshgrid(*axes, indexing="ij")).cuda()


def navier_stokes() -> Program:
    """An Euler step of the rotational form at 128^3, dealiased: nine transforms."""
    grid, dt, viscosity = (128, 128, 128), 1e-3, 1e-3
    k = wavenumbers(grid)
    k2 = k.square().sum(0)
    ik, k_over_k2, decay = 1j * k, k / k2.clamp(min=1), torch.exp(-viscosity * dt * k2)
    kept = dt * (k.abs() < grid[0] / 3).all(0)
    velocity = torch.fft.rfftn(torch.randn(3, *grid, device="cuda"), dim=AXES).contiguous() * kept / dt

    def step(fft: Any) -> Any:
        u = fft.irfftn(velocity, grid, AXES)
        vorticity = fft.irfftn(torch.linalg.cross(ik, velocity, dim=0), grid, AXES)
        force = fft.rfftn(torch.linalg.cross(u, vorticity, dim=0), dim=AXES) * kept
        return (velocity + force - k * (k_over_k2 * force).sum(0)) * decay

    return on_both(step)


def cahn_hilliard() -> Program:
    """A semi-implicit step at 120x150x180."""
    grid, dt = (120, 150, 180), 1e-3
    k2 = wavenumbers(grid).square().sum(0) * 0.01
    explicit, implicit = -dt * k2, 1 / (1 + dt * k2 * k2)
    c = 0.1 * torch.randn(grid, device="cuda")
    spectrum = torch.fft.rfftn(c).contiguous()

    def step(fft: Any) -> Any:
        return fft.irfftn((spectrum + explicit * fft.rfftn(c**3 - c)) * implicit, grid)

    return on_both(step)


def schroedinger() -> Program:
    """A Strang split step in a fixed potential at 128^3."""
    grid, dt = (128, 128, 128), 1e-3
    kinetic = torch.exp(-0.5j * dt * wavenumbers(grid, real=False).square().sum(0))
    potential = torch.exp(-0.5j * dt * torch.rand(grid, device="cuda"))
    psi = torch.randn(grid, dtype=torch.complex64, device="cuda")
    return on_both(
        lambda fft: potential * fft.ifftn(kinetic * fft.fftn(potential * psi)),
        filter=lambda: potential * fftune.filter(potential * psi, kinetic),
    )


def convolution() -> Program:
    """Linear convolution of 64^3, padded to 128^3."""
    n, grid = 64, (128, 128, 128)
    x = torch.randn(n, n, n, device="cuda")
    factors = torch.fft.rfftn(torch.randn_like(x), grid).contiguous()
    return on_both(
        lambda fft: fft.irfftn(fft.rfftn(x, grid) * factors, grid)[:n, :n, :n],
        filter=lambda: fftune.filter(x, factors, grid),
    )


def neural_operator() -> Program:
    """Forward and backward through a Fourier layer at 64^3: a batch of 4, 32 channels and 8 modes."""
    grid, channels, modes = (64, 64, 64), 32, 8
    ends = (slice(modes), slice(-modes, None))
    corners = [(..., z, y, slice(modes)) for z in ends for y in ends]
    data = torch.randn(4, channels, *grid, device="cuda")
    values = torch.randn(4, channels, channels, modes, modes, modes, dtype=torch.complex64, device="cuda")

    def step(fft: Any) -> Any:
        x, weights = data.detach().requires_grad_(), values.detach().requires_grad_()
        spectrum = fft.rfftn(x, dim=AXES)
        mixed = torch.zeros_like(spectrum)
        for corner, weight in zip(corners, weights, strict=True):
            mixed[corner] = torch.einsum("bizyx,iozyx->bozyx", spectrum[corner], weight)
        return torch.autograd.grad(fft.irfftn(mixed, grid), (x, weights), data)[0]

    kept = (2 * modes, 2 * modes, modes)
    by_end = values.view(2, 2, *values.shape[1:])
    joined = by_end.permute(2, 3, 0, 4, 1, 5, 6).reshape(channels, channels, *kept)

    def on_kept_modes() -> Any:
        x, weights = data.detach().requires_grad_(), joined.detach().requires_grad_()
        mixed = torch.einsum("bizyx,iozyx->bozyx", fftune.to_modes(x, kept), weights)
        return torch.autograd.grad(fftune.from_modes(mixed, grid), (x, weights), data)[0]

    return on_both(step, modes=on_kept_modes)


def cupy_poisson() -> Program:
    """A periodic Poisson solve at 128^3, in CuPy."""
    cupy = importlib.import_module("cupy")
    grid = (128, 128, 128)
    k2 = wavenumbers(grid).square().sum(0)
    green = cupy.asarray(torch.where(k2 > 0, -1 / k2, 0).cpu().numpy())
    f = cupy.asarray(torch.randn(grid).numpy())
    u = cupy.empty_like(f)
    solve = fftune.prepare("filter-f32-128x128x128-real", 1 / math.prod(grid))
    stream = cupy.cuda.Stream(non_blocking=True)

    def capture(step: Step) -> Step:
        with stream:
            step()  # fills this stream's memory pool
            stream.begin_capture()
            try:
                step()
            finally:
                graph = stream.end_capture()
        return functools.partial(graph.launch, stream)

    steps = {
        "baseline": lambda: cupy.fft.irfftn(cupy.fft.rfftn(f) * green, grid, AXES),
        "prepare": lambda: solve(f, u, green),
    }
    return Program(steps, capture)


PROGRAMS = {
    make.__name__: make
    for make in (navier_stokes, cahn_hilliard, schroedinger, convolution, neural_operator, cupy_poisson)
}


def medians(steps: dict[str, Step]) -> dict[str, float]:
    return {label: statistics.median(times) for label, times in sample(steps).items()}


def report(name: str, protocol: str, steps: dict[str, Step]) -> float:
    """Prints a row, and returns the last step's speedup."""
    times = medians(steps)
    baseline = times.pop("baseline")
    cells = "".join(f"{label:>10}{time:8.1f}{baseline / time:6.2f}x" for label, time in times.items())
    print(f"{name:17}{protocol:7}baseline{baseline:8.1f}{cells}", flush=True)
    return baseline / times.popitem()[1]


def measure(name: str) -> tuple[float, float]:
    """Prints the program's rows, and returns its speedups: eager, and in a graph."""
    steps, capture = PROGRAMS[name]()
    expected = torch.as_tensor(steps["baseline"](), device="cuda")
    for label, step in steps.items():
        error = float((torch.as_tensor(step(), device="cuda") - expected).norm() / expected.norm())
        if not error < TOLERANCE:
            raise ArithmeticError(f"{name}: the {label} step is {error:.1e} away from the baseline")
    eager = report(name, "eager", steps)
    return eager, report(name, "graph", {label: capture(step) for label, step in steps.items()})


def single_calls() -> dict[str, Callable[[Any], Any]]:
    leaf = torch.randn(64, 64, 64, device="cuda", requires_grad=True)
    plain, host = leaf.detach(), torch.randn(8)
    half, beyond = plain[0, 0].half(), torch.randn(1 << 16, device="cuda")
    return {
        "round trip at 64^3": lambda fft: fft.irfftn(fft.rfftn(plain)),
        "  with requires_grad": lambda fft: fft.irfftn(fft.rfftn(leaf)),
        "  and backward": lambda fft: torch.autograd.grad(fft.irfftn(fft.rfftn(leaf)), leaf, plain),
        "handed over: on the host": lambda fft: fft.rfft(host),
        "  half precision": lambda fft: fft.rfft(half),
        "  left to cuFFT": lambda fft: fft.rfft(beyond),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="with no tuning: FFTUNE_USER_PLANS=$(mktemp -d) python %(prog)s"
    )
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS), help="these programs")
    names = parser.parse_args().only
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU to time")
    torch.manual_seed(1)

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}: median microseconds, and speedup")
    speedups = []
    for name in names:
        try:
            speedups.append(measure(name))
        except Exception:  # such as CuPy's absence, which need not cost the other figures
            traceback.print_exc()
    if complete := len(speedups) == len(names):
        for protocol, each in zip(("eager", "graph"), zip(*speedups, strict=True), strict=True):
            print(
                f"{protocol}: geometric mean {statistics.geometric_mean(each):.2f}x, lowest {min(each):.2f}x"
            )

    print(f"\n{'call':26}{'torch.fft':>10}{'fftune':>9}")
    for name, call in single_calls().items():
        steps = on_both(call).steps
        for step in steps.values():
            step()
        times = medians(steps)
        print(f"{name:26}{times['baseline']:10.1f}{times['fft']:9.1f}", flush=True)
    sys.exit(0 if complete else 1)


if __name__ == "__main__":
    main()

"""Times filters that mix fields, beside fftune's own transforms round a kernel that mixes them.

Times are of replays from a CUDA graph. It needs CuPy. Exits 1 if the ways disagree.
"""

import sys
from typing import Any

import torch
from steps.common import kernel
from torch import Tensor
from whole_steps import TOLERANCE, medians, torch_graph

import fftune


def measure(x: Tensor, given: int, middle: str, mixing: str, **tables: Any) -> None:
    """`mixing` does for mode i of `from` and `to` what the hook `middle` does."""
    taken, n, bits = len(x), x.shape[-1], 8 * x.element_size()
    grid, count = f"f{bits}-{n}x{n}x{n}", n * n * (n // 2 + 1)
    name = f"filter-{grid}-fields{taken}to{given}"
    whole = fftune.prepare(name, middle=middle, **tables)
    forward, inverse = fftune.prepare(f"r2c-{grid}-b{taken}"), fftune.prepare(f"c2r-{grid}-b{given}")
    parameters = "".join(f", const double* {table}" for table in tables)
    mix = kernel(f"const c{2 * bits}* from, c{2 * bits}* to{parameters}", mixing, count, 1, N=n, S=count)
    out = x.new_empty(given, n, n, n)
    modes, mixed = (torch.fft.rfftn(fields, dim=(1, 2, 3)).contiguous() for fields in (x, out))

    def apart() -> Tensor:
        forward(x, modes)
        mix(modes, mixed, *tables.values())
        inverse(mixed, out)
        return out

    expected = apart().clone()
    if not (error := float((whole(x, out, **tables) - expected).norm() / expected.norm())) < TOLERANCE:
        sys.exit(f"{name}: the filter is {error:.1e} away from the transforms")
    steps = {"apart": apart, "fused": lambda: whole(x, out, **tables)}
    slow, fast = medians({label: torch_graph(step) for label, step in steps.items()}).values()
    print(f"| `{name}` | {slow:.1f} | {fast:.1f} | {slow / fast:.2f}x |", flush=True)


def gradient(n: int = 128) -> None:
    measure(
        torch.randn(1, n, n, n, device="cuda"),
        3,
        "const Complex d = I * value[0]; value[0] = kz * d; value[1] = ky * d; value[2] = kx * d;",
        """const auto k = [](int j) { return float(2 * j >= N ? j - N : j); };
           const int row = i / (N / 2 + 1);
           const c64 d(-from[i].imag(), from[i].real());
           to[i] = k(row / N) * d; to[i + S] = k(row % N) * d; to[i + 2 * S] = float(i % (N / 2 + 1)) * d;""",
    )


def symmetric_matrix(n: int = 96) -> None:
    """As in elasticity, a table of 21 entries takes six stresses to six strains."""
    product = """
        for (int a = 0; a < 6; ++a) {{
          {type} sum = 0;
          for (int b = 0; b < 6; ++b) {{
            const int entry = a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b;
            sum += {entry} * in[b];
          }}
          {result} = sum;
        }}"""
    measure(
        torch.randn(6, n, n, n, dtype=torch.float64, device="cuda"),
        6,
        "Complex in[6]; for (int a = 0; a < 6; ++a) in[a] = value[a];"
        + product.format(type="Complex", entry="G[entry]", result="value[a]"),
        "c128 in[6]; for (int a = 0; a < 6; ++a) in[a] = from[i + a * S];"
        + product.format(type="c128", entry="G[i + entry * S]", result="to[i + a * S]"),
        G=torch.rand(21, n, n, n // 2 + 1, dtype=torch.float64, device="cuda"),
    )


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU to time")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}: median microseconds\n")
    print("| Workload | Transforms and a kernel | One filter | Gain |\n|---|--:|--:|--:|")
    gradient()
    symmetric_matrix()


if __name__ == "__main__":
    main()

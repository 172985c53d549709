"""The stray field of a magnet: its three components, padded with zeros, convolved with a symmetric tensor."""

import math

import torch

import fftune

from .common import AXES, Step, Ways, kernel, wavenumbers

# The tensor is stored as its six distinct entries.
ENTRIES = ((0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2))
ROWS = ((0, 1, 2), (1, 3, 4), (2, 4, 5))


def ways(cells: tuple[int, int, int] = (64, 64, 64)) -> Ways:
    nz, ny, nx = cells
    grid = (2 * nz, 2 * ny, 2 * nx)
    apart = torch.stack(torch.meshgrid(*map(wavenumbers, grid), indexing="ij"))
    r = apart.norm(dim=0).clamp(min=1)
    dipoles = torch.stack([3 * apart[a] * apart[b] / r**5 - (a == b) / r**3 for a, b in ENTRIES])
    tensor = torch.fft.rfftn(dipoles / (4 * math.pi), dim=AXES).real.contiguous()
    m = torch.nn.functional.normalize(torch.randn(3, *cells, device="cuda"), dim=0)

    def ordinary() -> object:
        modes = torch.fft.rfftn(m, grid, AXES)
        field = torch.stack(
            [tensor[a] * modes[0] + tensor[b] * modes[1] + tensor[c] * modes[2] for a, b, c in ROWS]
        )
        return torch.fft.irfftn(field, grid, AXES)[:, :nz, :ny, :nx].contiguous()

    def expert() -> Step:
        padded, scaled = torch.zeros(3, *grid, device="cuda"), tensor / math.prod(grid)
        mix = kernel(
            "const float* N, c64* M",
            """const c64 a = M[i], b = M[i + S], c = M[i + 2 * S];
               M[i] = N[i] * a + N[i + S] * b + N[i + 2 * S] * c;
               M[i + S] = N[i + S] * a + N[i + 3 * S] * b + N[i + 4 * S] * c;
               M[i + 2 * S] = N[i + 2 * S] * a + N[i + 4 * S] * b + N[i + 5 * S] * c;""",
            tensor[0].numel(),
            1,
            S=tensor[0].numel(),
        )

        def step() -> object:
            padded[:, :nz, :ny, :nx] = m
            mix(scaled, modes := torch.fft.rfftn(padded, dim=AXES))
            return torch.fft.irfftn(modes, grid, AXES, norm="forward")[:, :nz, :ny, :nx].contiguous()

        return step

    def fused() -> Step:
        step = fftune.prepare(
            "filter-f32-{}x{}x{}-from{}x{}x{}-fields3".format(*grid, *cells),
            1 / math.prod(grid),
            middle="""const Complex a = value[0], b = value[1], c = value[2];
                      value[0] = N[0] * a + N[1] * b + N[2] * c;
                      value[1] = N[1] * a + N[3] * b + N[4] * c;
                      value[2] = N[2] * a + N[4] * b + N[5] * c;""",
            N=tensor,
        )
        field = torch.empty_like(m)
        return lambda: step(m, field, N=tensor)

    return Ways(ordinary, expert(), fused())

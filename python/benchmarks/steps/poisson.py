"""The pressure of a flow between walls: a second-order Laplacian on cell centres, inverted mode by mode.

Without cosine transforms, one uses Makhoul's method (IEEE Trans. ASSP 28, 1980). Put the even points first
and the odd ones after them in reverse. With V their FFT and w = exp(-i pi k / 2N), w V[k] + conj(w) V[N - k]
is cosine mode k, and the difference is -i times mode N - k. Sines are the cosines of data whose signs
alternate.
"""

import math

import torch
from torch import Tensor

import fftune

from .common import AXES, Step, Ways, kernel

# Each thread moves four points of a row, to or from two places.
PLACES = """
    const int x = i % (NX / 4), y = i / (NX / 4) % NY, z = i / (NX / 4 * NY);
    const auto place = [](int j, int n) { return j % 2 ? n - 1 - j / 2 : j / 2; };
    const int row = (place(z, NZ) * NY + place(y, NY)) * (NX / 2);
    const int even = row + x, odd = row + NX / 2 - 1 - x;"""
IN_A_BOX = """
    constexpr int H = NX / 2 + 1;
    const int x = i % H, y = i / H % (NY / 2 + 1), z = i / H / (NY / 2 + 1);
    const auto at = [&](int c) {
      return ((c & 1 ? NZ - z : z) % NZ * NY + (c & 2 ? NY - y : y) % NY) * H + x;
    };
    c64 w[4], corner[8];
    const auto sums_and_differences = [&] {
      for (int bit = 1; bit < 8; bit *= 2) {
        for (int c = 0; c < 8; ++c) {
          if (c & bit) continue;
          const c64 other = corner[c + bit];
          corner[c + bit] = corner[c] - other;
          corner[c] += other;
        }
      }
    };
    for (int c = 0; c < 4; ++c) {
      w[c] = (c & 1 ? conj(wz[z]) : wz[z]) * (c & 2 ? conj(wy[y]) : wy[y]) * wx[x];
      corner[c] = w[c] * V[at(c)];
      corner[7 - c] = conj(corner[c]);  // the half of the spectrum that is not stored
    }
    sums_and_differences();
    for (int c = 0; c < 8; ++c) {
      const float e = ez[c & 1 ? NZ - z : z] + ey[c & 2 ? NY - y : y] + ex[c & 4 ? NX - x : x];
      corner[c] *= e == 0 ? 0 : 0.125f / (NZ * NY * NX) / e;
    }
    sums_and_differences();
    for (int c = 0; c < 4; ++c) V[at(c)] = conj(w[c]) * corner[c];"""
IN_A_CHANNEL = """
    constexpr int H = NX / 2 + 1;
    const int z = i / (NY * H), mirror = (NZ - z) % NZ * NY * H + i % (NY * H);
    const double across = ey[i / H % NY] + ex[i % H], gain = 0.5 / (NZ * NY * NX);
    const c128 w = wz[z], a = w * V[i], b = conj(w) * V[mirror];
    const c128 sum = (a + b) * (gain / (ez[NZ - z] + across));
    const c128 difference = (a - b) * (z == 0 ? 0 : gain / (ez[z] + across));
    V[i] = conj(w) * (sum + difference);
    V[mirror] = w * (sum - difference);"""


def eigenvalues(n: int, period: int) -> Tensor:
    return -4 * torch.sin(math.pi / period * torch.arange(n + 1, dtype=torch.float64, device="cuda")) ** 2


def twiddles(n: int) -> Tensor:
    return torch.exp(-0.5j * math.pi / n * torch.arange(n // 2 + 1, dtype=torch.float64, device="cuda"))


def reciprocal(ez: Tensor, ey: Tensor, ex: Tensor) -> Tensor:
    total = ez[:, None, None] + ey[:, None] + ex
    return torch.where(total == 0, 0, 1 / total)


def to_cosines(x: Tensor, w: Tensor) -> Tensor:
    modes = w * torch.fft.rfft(torch.cat([x[..., 0::2], x[..., 1::2].flip(-1)], -1))
    return torch.cat([modes.real, -modes.imag[..., 1:-1].flip(-1)], -1)


def from_cosines(modes: Tensor, w: Tensor) -> Tensor:
    half = modes.shape[-1] // 2
    upper = torch.nn.functional.pad(modes[..., half:].flip(-1), (1, 0))
    even, odd = torch.fft.irfft(w.conj() * torch.complex(modes[..., : half + 1], -upper)).chunk(2, -1)
    return torch.stack([even, odd.flip(-1)], -1).flatten(-2)


def box(n: int = 256) -> Ways:
    """No flow through any of six walls."""
    grid, sizes = (n, n, n), {"NZ": n, "NY": n, "NX": n}
    f, u = torch.randn(2, 1, *grid, device="cuda")
    e, w = eigenvalues(n, 2 * n).float(), twiddles(n).to(torch.complex64)
    green = reciprocal(e[:n], e[:n], e[:n])

    def ordinary() -> object:
        x = f
        for _ in grid:
            x = to_cosines(x, w).movedim(3, 1)
        x = x * green
        for _ in grid:
            x = from_cosines(x, w).movedim(3, 1)
        return x.contiguous()

    def expert() -> Step:
        sort = "const float4 p = f[i]; v[even] = {p.x, p.z}; v[odd] = {p.w, p.y};"
        unsort = "const float2 a = v[even], b = v[odd]; u[i] = {a.x, b.y, a.y, b.x};"
        before = kernel("const float4* f, float2* v", PLACES + sort, n**3 // 4, 1, **sizes)
        after = kernel("const float2* v, float4* u", PLACES + unsort, n**3 // 4, 1, **sizes)
        tables = (
            "const c64* wz, const c64* wy, const c64* wx, const float* ez, const float* ey, const float* ex"
        )
        solve = kernel(f"c64* V, {tables}", IN_A_BOX, (n // 2 + 1) ** 3, 1, **sizes)

        def step() -> object:
            before(f, u)
            solve(modes := torch.fft.rfftn(u, dim=AXES), w, w, w, e, e, e)
            after(torch.fft.irfftn(modes, grid, AXES, norm="forward"), u)
            return u

        return step

    return Ways(ordinary, expert(), fused(f, green, "dct2xdct2xdct2"))


def channel(nz: int = 128, n: int = 192) -> Ways:
    """Zero on two walls across z, and periodic in y and x."""
    grid, sizes = (nz, n, n), {"NZ": nz, "NY": n, "NX": n}
    f, u = torch.randn(2, 1, *grid, dtype=torch.float64, device="cuda")
    ez, e, w = eigenvalues(nz, 2 * nz), eigenvalues(n, n), twiddles(nz)
    green = reciprocal(ez[1:].flip(0), e[:n], e[: n // 2 + 1])
    signs = (-1.0) ** torch.arange(nz, device="cuda")[:, None, None]

    def ordinary() -> object:
        x = to_cosines((f * signs).movedim(1, 3), w).movedim(3, 1)
        x = torch.fft.irfft2(torch.fft.rfft2(x) * green)
        return (from_cosines(x.movedim(1, 3), w).movedim(3, 1) * signs).contiguous()

    def expert() -> Step:
        place = """constexpr int plane = NY * NX / 2;
                   const int z = i / plane, j = (z % 2 ? NZ - 1 - z / 2 : z / 2) * plane + i % plane;"""
        before, after = (
            kernel("const c128* from, c128* to", place + move, f.numel() // 2, 1, **sizes)
            for move in ("to[j] = z % 2 ? -from[i] : from[i];", "to[i] = z % 2 ? -from[j] : from[j];")
        )
        tables = "const c128* wz, const double* ez, const double* ey, const double* ex"
        solve = kernel(f"c128* V, {tables}", IN_A_CHANNEL, (nz // 2 + 1) * n * (n // 2 + 1), 1, **sizes)

        def step() -> object:
            before(f, u)
            solve(modes := torch.fft.rfftn(u, dim=AXES), w, ez, e, e)
            after(torch.fft.irfftn(modes, grid, AXES, norm="forward"), u)
            return u

        return step

    return Ways(ordinary, expert(), fused(f, green.flip(0), "dst2xfftxfft"))


def fused(f: Tensor, green: Tensor, basis: str) -> Step:
    u = torch.empty_like(f)
    return lambda: fftune.filter(f, green, basis=basis, out=u)

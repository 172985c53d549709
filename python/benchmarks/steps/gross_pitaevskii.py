"""A split step of a Bose-Einstein condensate: a phase that depends on the density, then free flight."""

from typing import Any

import torch

import fftune

from .common import AXES, Step, Ways, kernel, wavenumbers


def ways(n: int = 256, dt: float = 1e-3, g: float = 100) -> Ways:
    psi = torch.randn(1, n, n, n, dtype=torch.complex64, device="cuda")
    trap = torch.rand(n, n, n, device="cuda")
    k2 = wavenumbers(n) ** 2
    flight = torch.exp(-0.5j * dt * (k2[:, None, None] + k2[:, None] + k2))
    out = torch.empty_like(psi)

    def ordinary() -> object:
        kicked = psi * torch.exp(-1j * dt * (trap + g * psi.abs() ** 2))
        return torch.fft.ifftn(flight * torch.fft.fftn(kicked, dim=AXES), dim=AXES)

    def expert() -> Step:
        kick = kernel(
            "const c64* psi, const float* V, c64* out",
            """float s, c;
               sincosf(-float(dt) * (V[i] + g * norm(psi[i])), &s, &c);
               out[i] = psi[i] * c64(c, s);""",
            n**3,
            dt=dt,
            g=g,
        )
        scaled = flight / n**3

        def step() -> object:
            kick(psi, trap, out)
            return torch.fft.ifftn(torch.fft.fftn(out, dim=AXES).mul_(scaled), dim=AXES, norm="forward")

        return step

    def fused() -> Step:
        along = torch.exp(-0.5j * dt * k2)  # free flight is a product over the axes
        operands: dict[str, Any] = {"psi": psi, "V": trap, "g": g, "dt": dt}
        operands |= {"fz": along[:, None, None], "fy": along[:, None], "fx": along}
        step = fftune.prepare(
            f"cfilter-f32-{n}x{n}x{n}",
            1 / n**3,
            before="value = psi * expi(-dt * (V + g * norm(psi)));",
            middle="value *= fx * fy * fz;",
            **operands,
        )
        return lambda: step(out=out, **operands)

    return Ways(ordinary, expert(), fused())

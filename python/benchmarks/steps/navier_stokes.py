"""A third-order Runge-Kutta step of turbulence in a periodic box, dealiased by the 2/3 rule: 27 transforms.

The velocity lives on its modes, and changes by the projection of u x curl(u), less viscosity.
"""

from typing import Any

import torch
from torch import Tensor

import fftune

from .common import AXES, Launch, Step, Ways, kernel, wavenumbers

STAGES = ((0, 1 / 3), (-5 / 9, 15 / 16), (-153 / 128, 8 / 15))  # Williamson's low-storage scheme

# For each kept mode. `state` holds the velocity and its curl. Each field has ROWS x ROWS x ROW modes.
UPDATE = """
    constexpr int side = 2 * K + 1, kept = side * side * (K + 1), stored = ROWS * ROWS * ROW;
    const int kz = (i / (K + 1) / side + K) % side - K, ky = (i / (K + 1) + K) % side - K, kx = i % (K + 1);
    const int at = ((kz + ROWS) % ROWS * ROWS + (ky + ROWS) % ROWS) * ROW + kx;
    const float k[3] = {float(kz), float(ky), float(kx)}, k2 = kz * kz + ky * ky + kx * kx;
    c64 f[3], u[3], d[3];
    for (int c = 0; c < 3; ++c) {
      f[c] = force[at + c * stored];
      u[c] = state[at + c * stored];
      d[c] = change[i + c * kept];
    }
    const c64 pressure = (k[0] * f[0] + k[1] * f[1] + k[2] * f[2]) * (1 / fmaxf(k2, 1));
    for (int c = 0; c < 3; ++c) {
      change[i + c * kept] = d[c] = stage[0] * d[c] + f[c] - k[c] * pressure - float(nu) * k2 * u[c];
      state[at + c * stored] = u[c] += stage[1] * float(dt) * d[c];
    }
    for (int c = 0; c < 3; ++c) {
      const c64 turn = k[(c + 1) % 3] * u[(c + 2) % 3] - k[(c + 2) % 3] * u[(c + 1) % 3];
      state[at + (3 + c) * stored] = c64(-turn.imag(), turn.real());
    }"""
CROSS = """
    float u[6];
    for (int c = 0; c < 6; ++c) u[c] = fields[i + c * P] * (1.0f / P);
    for (int c = 0; c < 3; ++c)
      force[i + c * P] = u[(c + 1) % 3] * u[3 + (c + 2) % 3] - u[(c + 2) % 3] * u[3 + (c + 1) % 3];"""


def ways(n: int = 256, dt: float = 1e-3, nu: float = 1e-3) -> Ways:
    grid, highest = (n, n, n), (n - 1) // 3
    side = 2 * highest + 1
    along = wavenumbers(n)
    k = torch.stack(torch.meshgrid(along, along, along[: n // 2 + 1].abs(), indexing="ij"))
    k2, mask = k.square().sum(0), (k.abs() <= highest).all(0).float()
    ik, k_over_k2, damping = 1j * k, k / k2.clamp(min=1), nu * k2
    start = (torch.fft.rfftn(torch.randn(3, *grid, device="cuda"), dim=AXES) * mask).contiguous()
    with_curl = torch.cat([start, torch.linalg.cross(ik, start, dim=0)])
    stages = torch.tensor(STAGES, device="cuda")

    def kept(modes: Tensor) -> Tensor:
        rows = torch.cat([torch.arange(highest + 1), torch.arange(-highest, 0)])
        return modes[:, rows[:, None], rows, : highest + 1].contiguous()

    def updater(state: Tensor) -> tuple[Tensor, Launch]:
        parameters = "const c64* force, const float* stage, c64* state, c64* change"
        change = torch.zeros_like(kept(start))
        constants = {"K": highest, "ROWS": state.shape[2], "ROW": state.shape[3], "dt": dt, "nu": nu}
        return change, kernel(parameters, UPDATE, change[0].numel(), 1, **constants)

    def ordinary() -> object:
        velocity, change = start, None
        for carried, weight in STAGES:
            u = torch.fft.irfftn(velocity, grid, AXES)
            curl = torch.fft.irfftn(torch.linalg.cross(ik, velocity, dim=0), grid, AXES)
            force = torch.fft.rfftn(torch.linalg.cross(u, curl, dim=0), dim=AXES) * mask
            force = force - k * (k_over_k2 * force).sum(0) - damping * velocity
            change = force if change is None else force.add_(change, alpha=carried)
            velocity = velocity.add(change, alpha=weight * dt)
        return velocity

    def expert() -> Step:
        state, force = with_curl.clone(), torch.empty(3, *grid, device="cuda")
        change, update = updater(state)
        cross = kernel("const float* fields, float* force", CROSS, n**3, 1, P=n**3)

        def step() -> object:
            for stage in stages:
                cross(torch.fft.irfftn(state, grid, AXES, norm="forward"), force)
                update(torch.fft.rfftn(force, dim=AXES), stage, state, change)
            return state[:3]

        return step

    def fused() -> Step:
        state, force, fields = kept(with_curl), kept(start), torch.empty(6, *grid, device="cuda")
        change, update = updater(state)
        shape = f"f32-{n}x{n}x{n}-keep{side}x{side}x{highest + 1}"
        u, curl = fields[:3], fields[3:]
        terms: list[dict[str, Any]] = [
            {"a": u[c - 2], "b": curl[c - 1], "c": u[c - 1], "d": curl[c - 2]} for c in range(3)
        ]
        to_grid = fftune.prepare(f"c2r-{shape}-b6", 1 / n**3)
        cross_to_modes = fftune.prepare(f"r2c-{shape}", before="value = a * b - c * d;", **terms[0])

        def step() -> object:
            for stage in stages:
                to_grid(state, fields)
                for component, operands in zip(force, terms, strict=True):
                    cross_to_modes(out=component, **operands)
                update(force, stage, state, change)
            return state[:3]

        return step

    return Ways(ordinary, expert(), fused(), kept)

"""A probe lights patches of an object. Their far fields take the measured modulus, which gives a gradient."""

import torch

import fftune

from .common import Step, Ways, kernel

PLANE = (-2, -1)


def ways(count: int = 512, n: int = 256) -> Ways:
    patches = torch.randn(count, n, n, dtype=torch.complex64, device="cuda")
    probe = torch.randn_like(patches[0])
    measured = torch.rand(count, n, n, device="cuda")  # with the beam at the centre
    unshifted = torch.fft.ifftshift(measured, PLANE)
    out = torch.empty_like(patches)

    def ordinary() -> object:
        wave = probe * patches
        far = torch.fft.fftshift(torch.fft.fft2(wave, norm="ortho"), PLANE)
        far = far * (measured / (far.abs() + 1e-6))
        return probe.conj() * (torch.fft.ifft2(torch.fft.ifftshift(far, PLANE), norm="ortho") - wave)

    def expert() -> Step:
        light, project, subtract = (
            kernel(parameters, body, patches.numel(), n=n)
            for parameters, body in [
                (
                    "const c64* probe, const c64* patches, c64* wave",
                    "wave[i] = probe[i % (n * n)] * patches[i];",
                ),
                (
                    "const float* modulus, c64* far",
                    "far[i] *= modulus[i] / (n * (sqrtf(norm(far[i])) + n * 1e-6f));",
                ),
                (
                    "const c64* probe, const c64* wave, c64* back",
                    "back[i] = conj(probe[i % (n * n)]) * (back[i] - wave[i]);",
                ),
            ]
        )

        def step() -> object:
            light(probe, patches, out)
            project(unshifted, far := torch.fft.fft2(out))
            subtract(probe, out, back := torch.fft.ifft2(far, norm="forward"))
            return back

        return step

    def fused() -> Step:
        operands = {"probe": probe, "patch": patches, "modulus": unshifted, "gradient": out}
        call = fftune.prepare(
            f"cfilter-f32-{n}x{n}-b{count}",
            1 / n,
            before="value = probe * patch;",
            middle=f"value *= modulus / (sqrt(norm(value)) + {n} * 1e-6f);",
            after="gradient = conj(probe) * (value - probe * patch);",
            **operands,
        )

        def step() -> object:
            call(**operands)
            return out

        return step

    return Ways(ordinary, expert(), fused())

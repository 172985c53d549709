"""What the steps share."""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

AXES = (-3, -2, -1)

Step = Callable[[], Any]
Launch = Callable[..., None]


class Ways(NamedTuple):
    ordinary: Step  # plain PyTorch
    expert: Step  # cuFFT, with one kernel between transforms
    fused: Step  # fftune
    comparable: Callable[[Tensor], Tensor] = torch.clone  # brings each result to one layout
    rivals: tuple[tuple[str, Step], ...] = ()  # other ways, by name


def wavenumbers(length: int) -> Tensor:
    k: Tensor = torch.fft.fftfreq(length, 1 / length, device="cuda").round()
    return k


def kernel(parameters: str, body: str, count: int, each: int = 2, **constants: float) -> Launch:
    """A CUDA kernel on contiguous tensors, whose body runs for i below `count`. A thread takes `each`."""
    cupy = importlib.import_module("cupy")
    names = "".join(f"constexpr auto {name} = {value};" for name, value in constants.items())
    source = f"""
        #include <cupy/complex.cuh>
        using c64 = complex<float>;
        using c128 = complex<double>;
        {names}
        extern "C" __global__ void pointwise({parameters.replace("*", "* __restrict__")}) {{
          #pragma unroll
          for (int turn = 0; turn < {each}; ++turn) {{
            const int i = (blockIdx.x * {each} + turn) * 256 + threadIdx.x;
            if ({count} % {256 * each} == 0 || i < {count}) {{ {body} }}
          }}
        }}"""
    compiled = cupy.RawKernel(source, "pointwise", options=("--std=c++17",))

    def launch(*tensors: Tensor) -> None:
        with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
            compiled((-(-count // (256 * each)),), (256,), tuple(tensor.data_ptr() for tensor in tensors))

    return launch

"""Times filters beside cuFFT with an LTO callback that multiplies, and beside a hook that does.

The callback sits in the forward transform's stores or in the inverse's loads. Times are of replays from a
CUDA graph. It needs cuda-bindings. Exits 1 if the ways disagree.
"""

import ctypes
import importlib
import math
import sys

import torch
from torch import Tensor
from whole_steps import TOLERANCE, Step, medians, torch_graph

import fftune

FILTERS = [
    ("filter-f32-256x256x256-real", (256, 256, 256), torch.float32, torch.float32),
    ("cfilter-f32-128x128x128", (128, 128, 128), torch.complex64, torch.complex64),
    ("filter-f64-128x128x128-real", (128, 128, 128), torch.float64, torch.float64),
]

# cufftType of the forward and the inverse transform, by the data's dtype.
TYPES = {torch.float32: (0x2A, 0x2C), torch.float64: (0x6A, 0x6C), torch.complex64: (0x29, 0x29)}
# Under other names than its own for them, cuFFT 12.0 refuses to plan these grids.
CALLBACKS = """
    __device__ Z times(Z z, R f) { return {z.x * f, z.y * f}; }
    __device__ Z times(Z z, Z f) { return {z.x * f.x - z.y * f.y, z.x * f.y + z.y * f.x}; }
    __device__ Z cufftJITCallbackLoad{name}(void* data, unsigned long long i, void* table, void*) {
      return times(static_cast<Z*>(data)[i], static_cast<F*>(table)[i]);
    }
    __device__ void cufftJITCallbackStore{name}(void* data, unsigned long long i, Z z, void* table, void*) {
      static_cast<Z*>(data)[i] = times(z, static_cast<F*>(table)[i]);
    }"""


def cufft(function: str, *arguments: object) -> None:
    library = ctypes.CDLL("libcufft.so.12")
    if status := library[f"cufft{function}"](*arguments):
        raise RuntimeError(f"cufft{function} returns {status}")


def address(tensor: Tensor) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def link_time_code(factors: Tensor) -> bytes:
    nvrtc = importlib.import_module("cuda.bindings.nvrtc")
    real = "double" if factors.dtype == torch.float64 else "float"
    types = f"using R = {real}; using Z = {real}2; using F = {'Z' if factors.is_complex() else 'R'};"
    source = types + CALLBACKS.replace("{name}", "DoubleComplex" if real == "double" else "Complex")
    program = nvrtc.nvrtcCreateProgram(source.encode(), b"callbacks.cu", 0, [], [])[1]
    options = [b"-dlto", b"-rdc=true", b"-arch=compute_%d%d" % torch.cuda.get_device_capability()]
    if nvrtc.nvrtcCompileProgram(program, len(options), options)[0]:
        raise RuntimeError("the callbacks do not compile")
    code = b" " * int(nvrtc.nvrtcGetLTOIRSize(program)[1])
    nvrtc.nvrtcGetLTOIR(program, code)
    return code


def with_callback(callback: str, x: Tensor, factors: Tensor) -> Step:
    plans, code = (ctypes.c_int(), ctypes.c_int()), link_time_code(factors)
    for plan, kind, own in zip(plans, TYPES[x.dtype], ("store", "load"), strict=True):
        cufft("Create", ctypes.byref(plan))
        if own == callback:
            site = 4 * (own == "store") + (x.dtype == torch.float64)  # cufftXtCallbackType
            table = ctypes.byref(address(factors))
            cufft("XtSetJITCallback", plan, None, code, ctypes.c_size_t(len(code)), site, table)
        cufft("MakePlan3d", plan, *x.shape, kind, ctypes.byref(ctypes.c_size_t()))
    modes, out = (
        torch.empty_like(factors, dtype=torch.promote_types(x.dtype, torch.complex64)),
        torch.empty_like(x),
    )

    def step() -> Tensor:
        for plan, source, target, sign in zip(plans, (x, modes), (modes, out), (-1, 1), strict=True):
            cufft("SetStream", plan, ctypes.c_void_p(torch.cuda.current_stream().cuda_stream))
            cufft("XtExec", plan, address(source), address(target), sign)
        return out

    return step


def measure(name: str, x: Tensor, factors: Tensor) -> None:
    plain, out = fftune.prepare(name), torch.empty_like(x)
    hooked = fftune.prepare(name.removesuffix("-real"), middle="value *= table;", table=factors)
    steps: dict[str, Step] = {
        "store": with_callback("store", x, factors),
        "load": with_callback("load", x, factors),
        "filter": lambda: plain(x, out, factors),
        "hook": lambda: hooked(x, out, table=factors),
    }
    expected = steps["store"]().clone()
    for label, step in steps.items():
        if not (error := float((step() - expected).norm() / expected.norm())) < TOLERANCE:
            sys.exit(f"{name}: '{label}' is {error:.1e} away from 'store'")
    store, load, ours, hook = medians({label: torch_graph(step) for label, step in steps.items()}).values()
    print(
        f"| `{name}` | {store:.1f} | {load:.1f} | {ours:.1f} | {hook:.1f} | {min(store, load) / hook:.2f}x |",
        flush=True,
    )


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU to time")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}: median microseconds\n")
    print("| Workload | Store callback | Load callback | Filter | Hook | Hook over callback |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, grid, data, table in FILTERS:
        x = torch.randn(grid, dtype=data, device="cuda")
        modes = (torch.fft.fftn if x.is_complex() else torch.fft.rfftn)(torch.randn_like(x)) / math.prod(grid)
        measure(name, x, (modes if table.is_complex else modes.real).contiguous())


if __name__ == "__main__":
    main()

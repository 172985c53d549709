"""CuPy transforms one grid plainly, then with each of cuFFT's callbacks, and then plainly again."""

import cupy
import numpy as np

DOUBLED = """
__device__ float2 doubled(void* data, unsigned long long at, void* info, void* shared) {
  const float2 value = static_cast<float2*>(data)[at];
  return {2 * value.x, 2 * value.y};
}"""
TURNED = """
__device__ void turned(void* data, unsigned long long at, float2 value, void* info, void* shared) {
  static_cast<float2*>(data)[at] = {-value.y, value.x};
}"""


def distance(grid, factor):
    expected = factor * np.fft.fftn(grid.astype(np.complex128))
    return np.linalg.norm(cupy.fft.fftn(cupy.asarray(grid)).get() - expected) / np.linalg.norm(expected)


def main():
    grid = np.random.default_rng(1).standard_normal((64, 64, 128), dtype=np.float32).view(np.complex64)
    errors = [distance(grid, 1)]
    with cupy.fft.config.set_cufft_callbacks(cb_load=DOUBLED, cb_load_name="doubled", cb_ver="jit"):
        errors.append(distance(grid, 2))
    with cupy.fft.config.set_cufft_callbacks(cb_store=TURNED, cb_store_name="turned", cb_ver="jit"):
        errors.append(distance(grid, 1j))
    errors.append(distance(grid, 1))
    print(f"CuPy with cuFFT {cupy.cuda.cufft.getVersion()} differs from NumPy by {np.max(errors):.1e}")


main()

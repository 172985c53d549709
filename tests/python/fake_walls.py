"""The transforms of a workload with a basis, by SciPy, on the last three axes and in NumPy's signatures."""

import re

import numpy as np
import scipy.fft


class FakeWalls:
    @classmethod
    def of(cls, name, grid):
        found = re.search(r"-((?:fftx)*d[cs]t\w+)", name)
        return found and cls(found[1].split("x"), grid)

    def __init__(self, bases, grid):
        self.bases = dict(zip(range(-len(bases), 0), bases, strict=True))
        self.periodic = [axis for axis, basis in self.bases.items() if basis == "fft"]
        self.walls = {axis: basis for axis, basis in self.bases.items() if basis != "fft"}
        self.shape = [n // 2 + 1 if [axis] == self.periodic[-1:] else n for axis, n in enumerate(grid, -3)]

    def modes(self, counts):
        return [
            np.rint(np.fft.fftfreq(m) * m).astype(int) if axis in self.periodic[:-1] else np.arange(m)
            for axis, m in enumerate(counts, -3)
        ]

    def forward(self, x, grid, _):
        for axis, basis in self.walls.items():
            x = getattr(scipy.fft, basis[:3])(x, int(basis[3]), grid[axis], axis)
        return np.fft.rfftn(x, [grid[axis] for axis in self.periodic], self.periodic) if self.periodic else x

    def inverse(self, x, grid, _, norm):
        if self.periodic:
            x = np.fft.irfftn(x, [grid[axis] for axis in self.periodic], self.periodic, norm)
        for axis, basis in self.walls.items():
            x = getattr(scipy.fft, "i" + basis[:3])(x.real, int(basis[3]), axis=axis, norm=norm)
        return x

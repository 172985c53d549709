"""Every function of `torch.fft`, with its signature, and SciPy's cosine and sine transforms.

What we cannot speed up goes to `torch.fft` itself.
"""

from ._torch.stand_in import stand_in as _stand_in  # isort: skip
from ._torch.walls import wall_function as _wall_function  # isort: skip
from torch.fft import fftfreq, fftshift, ifftshift, rfftfreq

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

fft = _stand_in("fft")
fft2 = _stand_in("fft2")
fftn = _stand_in("fftn")
ifft = _stand_in("ifft")
ifft2 = _stand_in("ifft2")
ifftn = _stand_in("ifftn")
rfft = _stand_in("rfft")
rfft2 = _stand_in("rfft2")
rfftn = _stand_in("rfftn")
irfft = _stand_in("irfft")
irfft2 = _stand_in("irfft2")
irfftn = _stand_in("irfftn")
hfft = _stand_in("hfft")
hfft2 = _stand_in("hfft2")
hfftn = _stand_in("hfftn")
ihfft = _stand_in("ihfft")
ihfft2 = _stand_in("ihfft2")
ihfftn = _stand_in("ihfftn")

dct = _wall_function("dct")
dctn = _wall_function("dctn")
idct = _wall_function("idct")
idctn = _wall_function("idctn")
dst = _wall_function("dst")
dstn = _wall_function("dstn")
idst = _wall_function("idst")
idstn = _wall_function("idstn")

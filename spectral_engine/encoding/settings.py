"""The validated options that turn eigenpairs into coordinates."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

from ..errors import InputError
from ..options import check_choice
from ..spectrum.request import float_type

EncodingKind = Literal["diffusion", "squares", "psi", "heat"]
Standardization = Literal["none", "center", "rms", "zscore"]


@dataclass
class EncodingSettings:
    encoding: EncodingKind = "diffusion"
    t: float | Literal["auto"] = 0.0
    standardize: Standardization = "none"
    dtype: Any = "float32"
    dim: int | None = None  # the columns of "heat"; by default as many as the band has pairs

    def __post_init__(self) -> None:
        check_choice("encoding", self.encoding, EncodingKind)
        check_choice("standardize", self.standardize, Standardization)
        if isinstance(self.t, Real) and not isinstance(self.t, bool) and 0 <= self.t < math.inf:
            self.t = float(self.t)
        elif not (isinstance(self.t, str) and self.t == "auto"):
            raise InputError(
                f"t={self.t!r} is not a diffusion time; give a finite number, 0 or more, or auto"
            )
        if self.dim is not None:
            if self.encoding != "heat":
                raise InputError(
                    f"dim belongs to encoding='heat'; the band sets the width of {self.encoding!r}"
                )
            if not isinstance(self.dim, Integral) or isinstance(self.dim, bool) or self.dim < 1:
                raise InputError(f"dim={self.dim!r} must be a whole number, at least 1")
            self.dim = int(self.dim)
        if self.standardize == "zscore" and self.t and self.encoding != "heat":
            shown = str(self.t).removesuffix(".0")
            raise InputError(
                f"standardize='zscore' rescales every column, which cancels t={shown}; "
                "set t to 0, or standardize with 'center' or 'rms'"
            )
        self.dtype = float_type(self.dtype).name

    @property
    def automatic_time(self) -> bool:
        """Heat has no use for t=0, the default, at which all its columns are equal."""
        return self.t == "auto" or (self.encoding == "heat" and not self.t)

"""The validated options that turn eigenpairs into coordinates."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from ..errors import InputError
from ..options import check_choice
from ..spectrum.request import float_type

EncodingKind = Literal["diffusion"]
Standardization = Literal["none", "center", "rms", "zscore"]


@dataclass
class EncodingSettings:
    encoding: EncodingKind = "diffusion"
    t: float = 0.0
    standardize: Standardization = "none"
    dtype: Any = "float32"

    def __post_init__(self) -> None:
        check_choice("encoding", self.encoding, EncodingKind)
        check_choice("standardize", self.standardize, Standardization)
        if not isinstance(self.t, Real) or isinstance(self.t, bool) or not 0 <= self.t < math.inf:
            raise InputError(f"t={self.t!r} is not a diffusion time; give a finite number, 0 or more")
        self.t = float(self.t)
        if self.standardize == "zscore" and self.t:
            raise InputError(
                f"standardize='zscore' rescales every column, which cancels t={self.t:g}; "
                "set t to 0, or standardize with 'center' or 'rms'"
            )
        self.dtype = float_type(self.dtype).name

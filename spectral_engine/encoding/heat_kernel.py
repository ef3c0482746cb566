"""Products with the heat kernel e^(−tL), by its Chebyshev series. No eigenvector is needed."""

import numpy as np
from scipy.special import ive

from ..errors import InputError
from ..spaces import Recurrence

_LONGEST = 1e9  # which takes 280,000 products


def heat_recurrence(time: float) -> Recurrence:
    """Clenshaw's sum of e^(−time × L) x, to rounding, for a spectrum within [0, 2]. About 9 √time steps."""
    if time > _LONGEST:
        raise InputError(
            f"t is {time / _LONGEST:.3g} times the longest that heat-kernel products can reach; "
            "at such times few eigenpairs matter, so pass eigenpairs"
        )
    series = 2 * ive(np.arange(int(9 * np.sqrt(time)) + 24), time)  # in the polynomials T_j(1 − L)
    series = series[: max(np.count_nonzero(series > 1e-18), 3)]
    recurrence = np.tile([-2.0, 2.0, -1.0, 0.0], (len(series), 1))
    recurrence[:, 3] = series[::-1]
    recurrence[0, :3] = recurrence[1, 2] = 0  # the sum starts from zero, not from x
    recurrence[-1, [0, 1, 3]] /= 2
    return recurrence

"""What the caller chose for the solvers."""

from dataclasses import dataclass

from ..options import FilterKind, Method, PreconditionerKind


@dataclass(frozen=True)
class Settings:
    tol: float
    seed: int
    method: Method
    filter: FilterKind
    preconditioner: PreconditionerKind

"""The named choices of the public functions. Light to import, for the command line's sake."""

from typing import Literal, get_args

from .errors import InputError

LaplacianKind = Literal["sym", "rw", "combinatorial", "unsigned"]
ComponentMode = Literal["all", "largest", "each"]
Method = Literal["auto", "lanczos", "lobpcg", "dense"]
FilterKind = Literal["auto", "polynomial", "inverse"]
PreconditionerKind = Literal["auto", "polynomial", "inverse", "amg"]
Device = Literal["auto", "cpu", "cuda"]


def check_choice(name: str, value: object, choices: object) -> None:
    """Raise InputError unless `value` is a member of the Literal type `choices`."""
    if value not in get_args(choices):
        raise InputError(f"{name}={value!r} is unknown; choose from {', '.join(get_args(choices))}")

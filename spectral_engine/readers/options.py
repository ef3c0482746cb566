"""What the user settled about a file. None leaves a matter to the reader."""

from dataclasses import dataclass

from ..errors import InputError
from ..graph.columns import ignores_weights


@dataclass(frozen=True)
class ReadOptions:
    weights: str | None = None
    columns: str | None = None
    delimiter: str | None = None
    comments: str | None = None
    header: bool | None = None
    bipartite: bool | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            kind, wanted = (bool, "True or False") if name in ("header", "bipartite") else (str, "a string")
            if value is not None and not isinstance(value, kind):
                raise InputError(f"{name}={value!r} must be {wanted}, or None to work it out from the file")

    def allow_only(self, *names: str) -> None:
        """Refuse the options that a format would otherwise ignore."""
        for name, value in vars(self).items():
            if value is not None and name not in names:
                raise InputError(f"--{name} does not apply to this format; leave it out, or check --format")

    def keeps_weights(self) -> bool:
        """For formats that have one place for weights."""
        if self.weights is not None and not ignores_weights(self.weights):
            raise InputError(f"--weights {self.weights}: this format has no named columns; only none applies")
        return self.weights is None

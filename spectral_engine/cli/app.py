"""The commands, gathered."""

import atexit
import gc
import sys
from io import TextIOWrapper
from typing import Annotated, cast

import typer

from ..version import __version__
from .distance import distance
from .embed import embed
from .failures import reporting_failures
from .info import info
from .interrupts import stopping_on_signals

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (embed, info, distance):
    app.command()(reporting_failures()(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print("spectral-engine", __version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Laplacian eigenvectors and diffusion coordinates of graphs."""


def main() -> None:
    # Numba leaves many objects, and collecting them at exit would be a good part of a small job.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        cast(TextIOWrapper, stream).reconfigure(errors="backslashreplace")
    with stopping_on_signals():
        app(prog_name="spectral-engine")

"""How a command ends when it cannot finish: one message, an exit status, and no traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from ..errors import InputError, SpectralEngineError, TooLargeError


@contextmanager
def reporting_failures() -> Iterator[None]:
    """Exit with 2 for a request that the user must change, and with 1 for work that failed."""
    try:
        yield
    except (InputError, TooLargeError) as error:
        _fail(str(error), 2)
    except SpectralEngineError as error:
        _fail(str(error), 1)
    except MemoryError:
        _fail("ran out of memory; ask for fewer eigenpairs, or use a larger machine", 2)


def _fail(message: str, status: int) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)

import time


def eventually(condition):
    """Whether something that happens in the background does so at all. The limit only ends a hang."""
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()

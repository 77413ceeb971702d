"""Look for garbage less often while a call from Python works, as the commands do."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 100_000
"""How many are made between two looks. Python's own number is a few hundred or thousand."""


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """An SDK and a large gold set are many lasting objects, which each look would go through."""
    before = gc.get_threshold()
    if not 0 < before[0] < _NEW_OBJECTS:  # The program, or another call under way, has seen to it.
        yield
        return
    gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*before)

"""Measure JSON without parsing it, so that input over a limit is refused before it fills memory.

A value of two bytes takes a hundred once it is an object, and parsing takes twenty times as long.
Only large input needs measuring, so NumPy is imported on first use.
"""

from monitor.core.records import MAX_DEPTH

_MAX_MARKS = 64 << 20
_MAX_BRACKETS = 16 << 20
"""No more than these are looked at, which bounds the time and memory of measuring."""


def count_values(content: bytes) -> int:
    """About how many values there are: each follows a comma or an opening bracket."""
    return len(_outside_strings(content, b",[{"))


def longest_list(content: bytes) -> int:
    """A lower bound on the most objects or lists that any one list or object holds."""
    import numpy as np

    brackets = np.frombuffer(_outside_strings(content, b"[]{}")[:_MAX_BRACKETS], np.uint8)
    is_opening = (brackets == ord("{")) | (brackets == ord("["))
    steps = np.where(is_opening, np.int8(1), np.int8(-1))
    depths = np.cumsum(steps, dtype=np.int32)[is_opening]
    opened_at_depth = np.bincount(depths.clip(0, MAX_DEPTH), minlength=MAX_DEPTH)[:MAX_DEPTH]
    # Some parent has at least the average number of children.
    children, parents = opened_at_depth[1:], opened_at_depth[:-1]
    return int((children // parents.clip(1)).max())


def _outside_strings(content: bytes, wanted: bytes) -> bytes:
    """The `wanted` punctuation of a JSON text, in order, without any that is inside a string."""
    import numpy as np

    if b"\\" in content:
        # Escaped backslashes go first, or the quote that ends "\\" would look escaped.
        content = content.replace(b"\\\\", b"").replace(b'\\"', b"")
    unwanted = bytes(set(range(256)) - set(wanted + b'"'))
    marks = np.frombuffer(content.translate(None, unwanted)[:_MAX_MARKS], np.uint8)
    is_quote = marks == ord('"')
    is_in_string = np.logical_xor.accumulate(is_quote)
    return bytes(marks[~(is_quote | is_in_string)])

"""A reason for a status, in two wordings."""

from typing import Self


class Reason(str):
    """The exact words that the API gives, which also carry plain ones for the pages.

    Programs read the exact words, so those stay as they are. A reason that needs no second
    wording is an ordinary string.
    """

    plain: str

    def __new__(cls, exact: str, plain: str = "") -> Self:
        reason = super().__new__(cls, exact)
        reason.plain = plain or exact
        return reason


def plain(reason: str) -> str:
    """A reason in words that need no statistics."""
    return reason.plain if isinstance(reason, Reason) else reason


def within(part: str, reason: str) -> Reason:
    """A reason that holds for only a part of the cases, such as "in the new area"."""
    return Reason(f"{part}, {reason}", f"{part}, {plain(reason)}")

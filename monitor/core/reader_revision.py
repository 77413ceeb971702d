"""Which way of reading replies this release has."""

READER_REVISION = 4
"""Raise it whenever some reply would be read differently. Stored replies are then read again."""

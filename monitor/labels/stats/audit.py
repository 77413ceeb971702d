"""An audit's sample."""

from pydantic import BaseModel


class Audit(BaseModel):
    """A random sample of one window."""

"""Take samples of production's traffic, and notice when the gold set no longer covers it."""

"""When the next call to a model may go. No I/O and no clock: the caller gives the time."""

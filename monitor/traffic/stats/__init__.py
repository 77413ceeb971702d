"""The statistics of traffic. No I/O, no clock and no global randomness."""

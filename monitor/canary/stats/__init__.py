"""The canary's statistics. No I/O, no clock and no global randomness."""

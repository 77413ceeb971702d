"""The statistics of sampling records for people to label. No I/O."""

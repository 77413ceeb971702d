"""This process's own logs and counters. Gauges come from the database, in `exporter`."""

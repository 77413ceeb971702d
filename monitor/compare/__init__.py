"""Measure a candidate against the configured judge, without touching its status."""

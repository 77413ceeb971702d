"""Repeat a few cases on a schedule, to notice when a judge's model changes unannounced."""

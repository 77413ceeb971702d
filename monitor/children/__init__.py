"""Runs users' templates and functions in child processes, where they can be stopped."""

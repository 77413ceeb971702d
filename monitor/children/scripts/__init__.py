"""What the child processes run. They import nothing of the monitor, so they start quickly."""

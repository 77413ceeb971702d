"""One module for each outside reason to run. A trigger only ever queues a run."""

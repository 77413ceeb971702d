"""Queue a run, claim it, ask its cases and finish it. `lifecycle` makes every change to a run."""

"""What one live process shares between its parts: its context, its loops and its tasks."""

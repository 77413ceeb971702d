"""Where each judge stands now, and what can be said of one before any call."""

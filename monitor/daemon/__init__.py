"""Put the parts together: as a replica that works on runs, and as the daemon around it."""

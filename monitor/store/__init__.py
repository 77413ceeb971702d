"""Tables, leases and migrations, on SQLite or PostgreSQL."""

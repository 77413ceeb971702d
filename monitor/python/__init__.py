"""The Python interface, and the work that it shares with the commands of the same names."""

"""The label queue, the labels that people give through it, and the cases that they make."""

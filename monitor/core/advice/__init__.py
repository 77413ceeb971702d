"""What would help a judge, worked out from the replies that a run already has."""

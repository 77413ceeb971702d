"""Guess a judge's config from the rows of a gold file, for a person to confirm."""

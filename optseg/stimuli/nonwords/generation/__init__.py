"""Proposing candidate nonwords, and keeping those that pass the screens."""

"""Specs, errors and progress: what every step is made of."""

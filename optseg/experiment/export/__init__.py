"""A study as an experiment for another program."""

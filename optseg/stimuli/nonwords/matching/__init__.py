"""Choosing among the candidates, so that the nonwords match their words as a set."""

"""A pool and a design in, lists and their balance out."""

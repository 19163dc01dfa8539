"""Simulated annealing over swaps, and the first assignment that it starts from."""

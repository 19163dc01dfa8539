"""The tests that rule a candidate out, by its spelling, its sounds or its likeness to another."""

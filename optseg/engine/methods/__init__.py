"""The ways to fill lists: which searches an objective runs, and the methods that need none."""

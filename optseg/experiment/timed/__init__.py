"""Studies in which a key is pressed against the clock, and has a right answer."""

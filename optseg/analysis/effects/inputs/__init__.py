"""Reading the trials: which column holds what, and each trial's time, correctness and rating."""

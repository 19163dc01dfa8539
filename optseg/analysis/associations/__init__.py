"""Whether an item's spelling, sounds or embedding predicts its score."""

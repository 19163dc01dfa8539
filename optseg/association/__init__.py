"""Whether an item's form or embedding predicts its score."""

"""Studies in which items are rated, or chosen as the most and the least."""

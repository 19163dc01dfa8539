"""From responses to one score for each item and attribute."""

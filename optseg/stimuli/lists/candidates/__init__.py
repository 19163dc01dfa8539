"""The items that the lists are chosen from: reading them, and narrowing them by the rules."""

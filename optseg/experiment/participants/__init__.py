"""Who has taken part in a study, and withdrawing them or closing it."""

"""Who has taken part in a study and with which id, and withdrawing them or closing the study."""

"""Screening English sentences for double meanings. It does the job of Lu & He's SPINN."""

SENSE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"  # quicker, for the many definitions
SENSES_FROM = 0.1  # the probability below which a sentence has no two meanings worth the time

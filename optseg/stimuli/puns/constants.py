"""The thresholds of the screen for puns, and the model that chooses a pun's senses."""

# A sentence with at least this probability of a pun is flagged.
MIN_FLAGGED_PROBABILITY = 0.5
# Below this probability, a sentence has no two meanings that are worth the time to find.
MIN_PROBABILITY_FOR_SENSES = 0.1
# This model is quicker than the pun model, which matters because there are many definitions.
SENSE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

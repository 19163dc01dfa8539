"""What scores are predicted from: n-grams, sound features and embeddings."""

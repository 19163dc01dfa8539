"""The steps that plan a study, and analyse its data."""

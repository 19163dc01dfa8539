"""The tables of results that follow from the models, and their numbers as text."""

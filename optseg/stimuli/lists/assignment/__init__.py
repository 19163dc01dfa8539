"""Putting the candidates into lists, and explaining why a design cannot be filled."""

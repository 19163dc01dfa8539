"""The methods paragraph of lists: its facts, and the templates that put them into words."""

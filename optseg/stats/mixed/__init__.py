"""Mixed models with crossed random effects. docs/mixed-models.md describes the method."""

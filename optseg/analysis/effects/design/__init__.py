"""The design behind a table: its factors, its covariates, and which of its rows are trials."""

"""The text for a paper: records of facts, and the templates that word them."""

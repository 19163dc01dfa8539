"""What a new study needs to know of its items: their language, and which ones are spare."""

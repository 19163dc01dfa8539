"""What is written about the chosen nonwords: tables, messages, methods and the report."""

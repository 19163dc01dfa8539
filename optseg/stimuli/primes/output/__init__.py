"""What is written about the chosen primes: the table, messages, methods and the report."""

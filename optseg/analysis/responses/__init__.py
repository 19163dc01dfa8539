"""Reading responses and choosing those that count, for `score` and `analyse` alike."""

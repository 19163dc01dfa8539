"""What a plan can take from the user's files: lists, a pilot or a timed study."""

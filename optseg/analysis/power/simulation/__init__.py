"""The simulated studies: their design, their responses, their tests and the power that results."""

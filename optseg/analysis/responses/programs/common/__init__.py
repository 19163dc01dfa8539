"""What the readers of all programs share: their input and result, and helpers for cells and ids."""

"""From a grid of cells to the numbers that a network learns from."""

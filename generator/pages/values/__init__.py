"""The values that prose cites."""

"""Running on from an edited cell, under `serve`, with the state as it was above that cell."""

"""One module for each kind of experiment. docs/experiments.md describes their shape."""

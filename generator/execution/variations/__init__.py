"""The runs behind sliders and redraws, which work in a copy of the author's files."""

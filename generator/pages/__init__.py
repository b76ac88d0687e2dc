"""From prose and finished results to HTML. Nothing here imports NumPy."""

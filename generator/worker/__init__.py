"""All that runs in the author's Python. It needs Python 3.9 and nothing installed."""

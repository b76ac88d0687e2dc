"""Worker processes, and the running of one job in one of them."""

"""A build from start to end: run, write, lay out and publish."""

"""New reports and chapters."""

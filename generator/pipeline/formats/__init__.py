"""The forms that a report takes besides HTML."""

"""The parts of the Word writer, which word.py puts together."""

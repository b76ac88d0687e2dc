"""Languages, their words, and the check of a translation."""

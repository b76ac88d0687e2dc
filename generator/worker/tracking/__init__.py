"""Noting what the author's code reads and writes, in every Python process that it starts.

A child process loads this package under another name, so that `generator` stays free for a module
of the author's. Its imports are therefore relative.
"""

"""Running chapters' code, and knowing when that is not needed.

Four rules hold throughout:

1. Only the author's code writes the author's files. Looking up a result changes nothing.
2. Observe, don't guess. Where nothing can be observed, assume the worst and run again.
3. Python and Jupyter define the result.
4. What is published comes from a whole run, from the top, in a new process.
"""

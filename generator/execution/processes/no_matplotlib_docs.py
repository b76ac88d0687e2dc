"""Importing this first spares Matplotlib a quarter of its own import.

That is the time it spends writing tables of properties into its docstrings. Only the workers of
the built-in kinds load this module, and no author's code runs in those.
"""

from matplotlib import artist

artist.kwdoc = lambda _: ""  # type: ignore[assignment]
artist.Artist._update_set_signature_and_docstring = lambda: None  # type: ignore[attr-defined]

"""The values that prose cites, as in <%= accuracy | percent %>.

`substitution.py` fills them in. It looks them up in a `Scope`, and works out each expression in
Jinja's sandbox (`sandbox.py`), which has Python's meanings and pays from a budget (`limits.py`).
"""

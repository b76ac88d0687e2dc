"""`fitbook fit`: a table's model, in the terminal."""

"""Figures, tables, cells and explorers, numbered and rendered."""

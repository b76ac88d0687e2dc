"""Fit polynomials by least squares, and judge them by cross-validation."""

from generator.experiments.polynomial.explorer import explorers
from generator.experiments.polynomial.params import Params
from generator.experiments.polynomial.simulation import run
from generator.experiments.polynomial.simulation_figures import figures
from generator.experiments.polynomial.simulation_tables import tables

__all__ = ["Params", "explorers", "figures", "run", "tables"]

"""Fit a line by gradient descent, at several rates, before and after standardising x."""

from generator.experiments.gradient_descent.compute import Params, run
from generator.experiments.gradient_descent.show import explorers, figures, tables

__all__ = ["Params", "explorers", "figures", "run", "tables"]

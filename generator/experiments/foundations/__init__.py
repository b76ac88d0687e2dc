"""Maximum likelihood, the Gaussian distribution and the covariance matrix, on seeded draws."""

from generator.experiments.foundations.compute import Params, run
from generator.experiments.foundations.show import figures, tables

__all__ = ["Params", "figures", "run", "tables"]

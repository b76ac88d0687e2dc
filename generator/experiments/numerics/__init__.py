"""Four ways to solve one least-squares problem in float64, against 100-digit arithmetic."""

from generator.experiments.numerics.compute import Params, run
from generator.experiments.numerics.show import figures, tables

__all__ = ["Params", "figures", "run", "tables"]

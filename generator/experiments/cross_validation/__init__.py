"""Compare four ways to cross-validate with the true error, over many redraws."""

from generator.experiments.cross_validation.compute import Params, run
from generator.experiments.cross_validation.explorer import explorers
from generator.experiments.cross_validation.show import figures, tables

__all__ = ["Params", "explorers", "figures", "run", "tables"]

"""Split the error into bias, variance and noise, against degree, λ and sample size."""

from generator.experiments.bias_variance.compute import Params, run
from generator.experiments.bias_variance.show import figures, tables

__all__ = ["Params", "figures", "run", "tables"]

"""Tell the classes of a table apart by generative models, beside three direct ones."""

from generator.experiments.classification.compute import run
from generator.experiments.classification.explorer import explorers
from generator.experiments.classification.panels import figures
from generator.experiments.classification.settings import Params
from generator.experiments.classification.tabulate import tables

__all__ = ["Params", "explorers", "figures", "run", "tables"]

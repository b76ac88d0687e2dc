"""Predict a Pokémon's combat power (CP) after it evolves, with ever larger models."""

from generator.experiments.combat_power.compute import run
from generator.experiments.combat_power.settings import Params
from generator.experiments.combat_power.show import figures, tables

__all__ = ["Params", "figures", "run", "tables"]

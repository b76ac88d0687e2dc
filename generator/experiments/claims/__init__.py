"""Test claims of the form "this fit beats that one", on one draw and on many."""

from generator.experiments.claims.compute import Params, run
from generator.experiments.claims.show import figures, tables

__all__ = ["Params", "figures", "run", "tables"]

"""A seeded, simulated branch: the counter system's tables, with ledgers that add up to the fen."""

from etl.simulation.branch import Simulation, simulate_branch
from etl.simulation.population import ABSENT, TYPES

__all__ = ["ABSENT", "TYPES", "Simulation", "simulate_branch"]

"""Data in and out: sources, khxfzl, checks, the monthly run, the store and the simulated branch."""

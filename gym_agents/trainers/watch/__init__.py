"""Watching a run: its figures, warnings, table, plots and held-out benchmarks."""

"""Grid puzzles, each generated from the seed and solvable."""

"""Games in which two seats with private values seek a deal."""

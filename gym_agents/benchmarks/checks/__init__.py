"""`check`: proves that an environment keeps its promises."""

"""Games in which several seats work on one task."""

"""Makes up plausible rows for a schema that has none."""

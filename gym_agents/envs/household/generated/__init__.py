"""`Household-v0`: unlimited generated games."""

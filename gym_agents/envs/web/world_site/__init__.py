"""`WorldSite-v0`: any tool world, as a web site."""

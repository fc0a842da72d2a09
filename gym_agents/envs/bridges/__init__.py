"""Other projects' environments behind our interface. Each needs an optional extra."""

"""Software engineering and Python problems, in a sandbox."""

"""Makes worlds and their tasks. Every task passes the gate before it is kept."""

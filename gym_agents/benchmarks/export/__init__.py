"""`export`: a run as conversations, as a table, or as SWE-bench predictions."""

"""`MultiIssue-v0`: two seats divide several kinds of item."""

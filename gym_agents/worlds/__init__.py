"""Tool worlds as data: the spec, its interpreter, grading and the world folder."""

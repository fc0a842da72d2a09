"""A planner hands subgoals of a single-agent environment to executors."""

"""`python -m gym_agents` is the same as `gym-agents`."""

from gym_agents.cli import main

main()

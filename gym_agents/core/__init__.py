"""The contracts that everything else stands on. `gym_agents` exports the public names."""
